coldcell: 1
name: A soft reset that repeats an ECDSA nonce gives the private key away
machine: ${board}
parameters: {board: m3, build: sensor-weak}
firmware: bundled:guest/sensor/${board}-${build}.elf
# With --set build=sensor, which has RFC 6979's nonces and distrusts the reset, it does not.
sweep: {chip: 1..5}
steps:
  - expect: 'public;(?<public>\w+)\nidentity;(?<identity>\w+)\n'
  - broker: {trust: identity}
  - expect_coap: registration
  - assert: registration.verdict == 'registered'
  - expect_coap: {path: ^ps/, into: before}
  - write: {at: puf_marker, word: 0, via: software}
  - reset: software
  - expect_coap: {path: ^ps/, into: after}
    within: 30s
  - record:
      private_key: recover_key(before.payload, after.payload)
      is_the_key: public_key(private_key) == hex(public)
require: count(is_the_key) == 0
