coldcell: 1
name: A power cut leaves an erase of flash, and one of the NOR, half done
machine: m3
firmware: bundled:tests/guests/probe.elf
setup:
  - expect: ready
steps:
  - call: {function: flash_fill, args: [0x08040000, 1024, 0], into: flags}
  - assert: flags == 0x20
  - write: {at: 0x40022014, word: 0x08040000, via: software}
  - write: {at: 0x40022010, word: 0x42, via: software}
  - run: 10ms
  - power_cycle: 1s
  - read: {at: 0x08040000, size: 2048, into: page}
  - assert: hw(page) > 0.45 and hw(page) < 0.55
  - expect: ready
  - call: {function: flash_erase, args: [0x08040000], into: flags}
  - read: {at: 0x08040000, size: 2048, into: page}
  - assert: flags == 0x20 and hw(page) == 1
  - call: {function: nor_program, args: [0, 0]}
  - call: nor_wait
  - call: {function: nor_erase, args: [0]}
  - run: 350ms
  - power_cycle: 1s
  - read: {memory: nor, at: 0, size: 4, into: word}
  - assert: hw(word) > 0.2 and hw(word) < 0.8
