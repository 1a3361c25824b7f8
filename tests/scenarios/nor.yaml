coldcell: 1
name: The NOR keeps what the guest wrote through a power cut
machine: m3
firmware: bundled:tests/guests/probe.elf
setup:
  - expect: ready
steps:
  - call: {function: nor_program, args: [0x20000, 0x01020304]}
  - call: nor_wait
  - power_cycle: 1s
  - expect: ready
  - read: {memory: nor, at: 0x20000, size: 5, into: stored}
  - write: {memory: nor, at: 0x30000, from: stored}
  - call: {function: nor_read, args: [0x30000], into: word}
  - assert: stored == '01020304ff' and word == 0x01020304
