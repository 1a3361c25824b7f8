coldcell: 1
name: The ACL keeps the CPU from reading, running and writing a page until a reset
machine: nrf52840dk
firmware: bundled:tests/guests/nrf52840dk/probe.elf
setup:
  - expect: ready
trials: 3
steps:
  - write: {at: 0x80000, bytes: 70477047}  # bx lr
  - call: {function: try_call, args: [0x80001], into: run}
  - call: {function: try_access, args: [0x80000, 0], into: read}
  - assert: run == 0 and read == 0
  - call: {function: try_access, args: [0x4001e800, 1, 0x80000]}
  - call: {function: try_access, args: [0x4001e804, 1, 0x1000]}
  - call: {function: try_access, args: [0x4001e808, 1, 6]}
  - call: {function: try_call, args: [0x80001], into: run}
  - call: {function: try_access, args: [0x80ffc, 0], into: read}
  - call: {function: try_access, args: [0x81000, 0], into: beside}
  - assert: run == 0x100 and read == 0x8200 and beside == 0
  - read: {at: 0x80000, size: 4, via: software, refused: true}
  - write: {at: 0x80000, word: 0, via: software, refused: true}
  - send: R
  - expect: ready
  - call: {function: try_call, args: [0x80001], into: run}
  - assert: run == 0
  - write: {at: 0x4001e800, bytes: 000008000010000004000000, via: software}  # for the next trial to undo
