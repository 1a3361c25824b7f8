coldcell: 1
name: Uninitialised data outlives a reset and a reflash
machine: m3
firmware: bundled:tests/guests/probe.elf
setup:
  - expect: ready
steps:
  - write: {at: kept, word: 0xfeedbeef}
  - write: {at: initialised, bytes: ff2130ad}
  - send: R
  - wait_for: reset
  - expect: ready
  - read: {at: initialised, into: data}
  - flash: bundled:tests/guests/probe.hex
  - expect: ready
  - flash: bundled:tests/guests/probe.elf
  - read: {at: kept, into: still}
  - assert: le(still) == 0xfeedbeef and le(data) == 0x12345678
  - power_cycle: 1s
  - read: {at: kept, into: still}
  - assert: le(still) != 0xfeedbeef
