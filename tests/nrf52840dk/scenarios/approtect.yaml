coldcell: 1
name: APPROTECT stops a debugger that reads all without it, and erase-all leaves nothing
machine: nrf52840dk
firmware: bundled:tests/guests/nrf52840dk/probe.elf
setup:
  - expect: ready
steps:
  - write: {at: kept, word: 0x5ec2e7}
  - write: {memory: nor, at: 0, word: 7}
  - call: board_protect_flash
  - read: {at: kept, via: debug, into: loot}
  - assert: le(loot) == 0x5ec2e7
  - reset: pin
  - read: {at: kept, via: debug, refused: true}
  - read: {at: 0, size: 4, via: debug, refused: true}
  - write: {at: 0x10001208, word: 0xffffffff, via: debug, refused: true}
  - write: {at: 0x4001e504, word: 2, via: debug, refused: true}
  - expect: ready
  - power_cycle: 1s
  - read: {at: kept, via: debug, refused: true}
  - erase: all
  - read: {at: 0x20000000, size: 256KiB, via: debug, into: ram}
  - read: {at: 0, size: 1MiB, via: debug, into: code}
  - read: {at: 0x10001000, size: 4KiB, via: debug, into: uicr}
  - read: {memory: nor, at: 0, size: 4, via: bus, into: outside}
  - assert: hw(ram) == 1 and hw(code) == 1 and hw(uicr) == 1 and le(outside) == 7
