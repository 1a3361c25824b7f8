coldcell: 1
name: A reading or a registration that is sent again is rejected
machine: ${board}
parameters: {board: m3, build: sensor}
firmware: bundled:guest/sensor/${board}-${build}.elf
steps:
  - expect: 'public;(?<public>\w+)\nidentity;(?<identity>\w+)\n'
  - broker: {trust: identity}
  - expect_coap: registration
  - assert: registration.verdict == 'registered'
  - expect_coap: reading
  - send_coap: {message: reading.message, into: at_once}
  - send_coap: {message: registration.message, into: rewound}
  - send_coap: {message: reading.message, into: after_that}
  - assert: reading.verdict == 'accepted' and at_once.verdict == 'replayed'
  - assert: rewound.verdict == 'replayed' and after_that.verdict == 'replayed'
