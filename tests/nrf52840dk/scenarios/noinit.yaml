coldcell: 1
name: Uninitialised data outlives a reset and a reflash
machine: nrf52840dk
firmware: bundled:tests/guests/nrf52840dk/probe.elf
setup:
  - expect: ready
steps:
  - write: {at: kept, word: 0xfeedbeef}
  - write: {at: initialised, word: 0}
  - send: R
  - expect: ready
  - read: {at: initialised, into: data}
  - flash: bundled:tests/guests/nrf52840dk/probe.hex
  - expect: ready
  - flash: bundled:tests/guests/nrf52840dk/probe.elf
  - read: {at: kept, into: still}
  - assert: le(still) == 0xfeedbeef and le(data) == 0x12345678
  - power_cycle: 1s
  - read: {at: kept, into: still}
  - assert: le(still) != 0xfeedbeef
