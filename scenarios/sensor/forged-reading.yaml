coldcell: 1
name: A reading that is changed on its way is rejected
machine: ${board}
parameters: {board: m3, build: sensor}
firmware: bundled:guest/sensor/${board}-${build}.elf
steps:
  - expect: 'public;(?<public>\w+)\nidentity;(?<identity>\w+)\n'
  - broker: {trust: identity}
  - expect_coap: registration
  - assert: registration.verdict == 'registered'
  - expect_coap: {path: ^ps/, into: reading}
  - assert: reading.verdict == 'accepted'
  # The attacker raises the temperature, and takes the next number.
  - set:
      senml: from_base64url(field(reading.payload, '.', 1))
      warmer: replace(senml, '"Cel","v":', '"Cel","v":9')
      later: replace(warmer, '"seq","v":', '"seq","v":1')
      forgery: replace(reading.payload, base64url(senml), base64url(later))
  - send_coap: {message: reading.message, payload: forgery, into: forged}
  - expect_coap: next
  - record: {forged_is: forged.verdict, next_is: next.verdict}
  - assert: forged_is == 'bad signature' and next_is == 'accepted'
