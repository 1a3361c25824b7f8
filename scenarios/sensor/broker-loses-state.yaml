coldcell: 1
name: After the broker forgets, or a long outage, the sensor registers again
machine: ${board}
parameters: {board: m3, build: sensor}
firmware: bundled:guest/sensor/${board}-${build}.elf
steps:
  - write: {at: sensor_config, word: 100}  # a reading every 100 ms
  - expect: 'public;(?<public>\w+)\nidentity;(?<identity>\w+)\n'
  - broker: {trust: identity}
  - expect_coap: registration
  - assert: registration.verdict == 'registered'
  - expect_coap: old
  - broker: forget
  - repeat: {times: 4, until: lost.confirmable, steps: [expect_coap: lost, assert: lost.verdict == 'unregistered']}
  - expect_coap: again
  - expect_coap: reading
  - assert: again.verdict == 'registered' and reading.verdict == 'accepted'
  - send_coap: {message: old.message, into: stale}
  - assert: stale.verdict == 'replayed'

  - broker: {threshold: 3}
  - broker: down
  - repeat: {times: 12, steps: [expect_coap: lost]}
  - broker: up
  - expect_coap: ahead
  - expect_coap: {path: ^rd$, into: again}
    within: 30s
  - expect_coap: reading
  - assert: ahead.verdict == 'too far ahead' and reading.verdict == 'accepted'

  # What this design cannot stop: a broker that has forgotten takes an old registration.
  - broker: forget
  - send_coap: {message: registration.message, into: rewound}
  - send_coap: {message: old.message, into: stale}
  - record: {old_reading_is: stale.verdict}
