coldcell: 1
name: A broker that trusts a kit's identity takes its members, and nobody else
machine: ${board}
parameters: {board: m3, build: sensor}
firmware: bundled:guest/sensor/${board}-${build}.elf
steps:
  - broker: verify
  - expect: 'public;(?<public>\w+)\n'
  - set:
      others: public_key(noise(1, 32)) + public_key(noise(2, 32))
      kit: others[0:64] + fill(public, 64) + others[64:]
  - broker: {trust: 'sha256(kit)[0:16]'}
  - broker: {trust: 'sha256(others)[0:16]'}
  # It claims to be in a kit that does not have its key,
  - write: {at: sensor_kit, word: 2}
  - write: {at: sensor_kit+4, from: others}
  - power_cycle: 1s
  - expect_coap: stranger
  # and then is given its own.
  - write: {at: sensor_kit, word: 3}
  - write: {at: sensor_kit+4, from: kit}
  - power_cycle: 1s
  - expect_coap: member
  - expect_coap: reading
  - assert: stranger.verdict == 'untrusted' and member.verdict == 'registered' and reading.verdict == 'accepted'
