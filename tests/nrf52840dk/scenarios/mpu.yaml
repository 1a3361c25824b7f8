coldcell: 1
name: An access via software is refused exactly where the CPU's own would fault
machine: nrf52840dk
firmware: bundled:tests/guests/nrf52840dk/probe.elf
setup:
  - expect: ready
sweep: {permission: [0, 1, 2, 3, 5, 6, 7], privileged: [0, 1], subregions_off: [0, 0x10]}
trials: 2
steps:
  - call: {function: try_access, args: [0x20010400, 1, 0], into: before}
  - assert: before == 0
  - call: {function: set_region, args: [0, 0, 0x0300003f]}
  - call: {function: set_region, args: [5, 0x20010000, '${permission} << 24 | ${subregions_off} << 8 | 0x15']}
  - write: {at: 0xe000ed94, word: 1, via: software}
  - if: {that: '${privileged} == 0', steps: [call: drop_privilege]}
  - call: {function: try_access, args: [0x20010400, 0, 0], into: read_fault}
  - read: {at: 0x20010400, size: 4, via: software, refused: skip, into: word}
  - assert: (read_fault == 0) == (refusal == '')
  - call: {function: try_access, args: [0x20010400, 1, 0], into: write_fault}
  - write: {at: 0x20010400, word: 0, via: software, refused: skip}
  - assert: (write_fault == 0) == (refusal == '')
  - assert: ${permission} != 0 or (read_fault == 0x82) == (${subregions_off} == 0)
  - read: {at: 0x20010800, size: 4, via: software, into: word}
  - read: {at: 0x20010400, size: 4, via: debug, into: word}
