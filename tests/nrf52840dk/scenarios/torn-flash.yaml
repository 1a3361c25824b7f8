coldcell: 1
name: A power cut leaves an erase of flash, and a write of the NOR, half done
machine: nrf52840dk
firmware: bundled:tests/guests/nrf52840dk/probe.elf
setup:
  - expect: ready
steps:
  - write: {at: 0x80000, from: "fill('00', 4096)"}
  - write: {at: 0x4001e504, word: 2, via: software}
  - write: {at: 0x4001e508, word: 0x80000, via: software}
  - run: 42ms
  - power_cycle: 1s
  - read: {at: 0x80000, size: 4096, into: page}
  - assert: hw(page) > 0.45 and hw(page) < 0.55
  - expect: ready
  - call: {function: erase_page, args: [0x80000]}
  - read: {at: 0x80000, size: 4096, into: page}
  - assert: hw(page) == 1
  - call: {function: board_store_replace, args: [0x80000, 0]}
  - run: 60ms
  - write: {at: 0x20001000, from: "fill('00', 256)"}
  - write: {at: 0x40029514, word: 0x20001000, via: software}
  - write: {at: 0x40029518, word: 256, via: software}
  - write: {at: 0x40029008, word: 1, via: software}
  - run: 1.85ms
  - power_cycle: 1s
  - read: {memory: nor, at: 0, size: 256, into: page}
  - assert: hw(page) > 0.4 and hw(page) < 0.6
