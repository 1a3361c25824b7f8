coldcell: 1
name: Code runs from RAM's other address, and follows what is written at either
machine: nrf52840dk
firmware: bundled:tests/guests/nrf52840dk/probe.elf
setup:
  - expect: ready
steps:
  - write: {at: 0x20001000, bytes: 07207047}  # movs r0, #7; bx lr
  - call: {function: 0x00801000, into: first}
  - call: {function: try_access, args: [0x20001000, 1, 0x47702009]}
  - call: {function: 0x00801000, into: second}
  - assert: first == 7 and second == 9
