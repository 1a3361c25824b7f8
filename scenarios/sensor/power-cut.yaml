coldcell: 1
name: A power cut while the number is stored never makes one come twice
machine: ${board}
parameters: {board: m3, build: sensor}
firmware: bundled:guest/sensor/${board}-${build}.elf
# With --set build=sensor-weak, one does.
sweep:
  after: [0us, 20us, 40us, 60us, 80us, 100us, 130us, 160us, 200us, 240us, 1ms, 10ms, 19ms, 30ms]
setup:
  - expect: 'public;(?<public>\w+)\nidentity;(?<identity>\w+)\n'
  - broker: {trust: identity}
  - expect_coap: registration
  - assert: registration.verdict == 'registered'
  - expect_coap: last
trials: 5
steps:
  - run_to: flash_program
  - run: ${after}
  - power_cycle: 1s
  - expect_coap: again
  - expect_coap: reading
  - record: {reused: again.sequence <= last.sequence, goes_on: reading.verdict == 'accepted'}
require: count(reused) == 0 and rate(goes_on) == 1
