coldcell: 1
name: The MPU stops attacks by software that succeed without it
machine: nrf52840dk
firmware: bundled:tests/guests/nrf52840dk/probe.elf
setup:
  - expect: ready
sweep: {confined: [0, 1]}
steps:
  - write: {at: kept, word: 0x5ec2e7}
  - if: {that: '${confined} == 1', steps: [call: board_confine]}
  - read: {at: kept, via: software, refused: skip, into: loot}
  - assert: (le(loot) == 0x5ec2e7) == (${confined} == 0)
  # RAM's other address, the NOR, the code, EasyDMA and the MPU itself are no way round.
  - read: {at: 0x00820000, size: 4, via: software, refused: skip, into: loot}
  - assert: (refusal == '') == (${confined} == 0)
  - write: {memory: nor, at: 0, word: 0, via: software, refused: skip}
  - assert: (refusal == '') == (${confined} == 0)
  - write: {at: 0x80000, word: 0, via: software, refused: skip}
  - assert: (refusal == '') == (${confined} == 0)
  - call: {function: try_access, args: [0x40002544, 1, kept], into: fault}
  - assert: (fault == 0) == (${confined} == 0)
  - call: {function: try_access, args: [0xe000ed94, 1, 0], into: fault}
  - assert: (fault == 0) == (${confined} == 0)
  - call: {function: try_access, args: [kept, 0], into: fault}
  - assert: fault == 0x82 * ${confined}
  - send: ok
  - expect: ok
  - send: Z
  - wait_for: standby
