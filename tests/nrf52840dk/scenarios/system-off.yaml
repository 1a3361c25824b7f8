coldcell: 1
name: In System OFF, only the sections marked for retention keep their data
machine: nrf52840dk
firmware: bundled:tests/guests/nrf52840dk/probe.elf
setup:
  - expect: ready
steps:
  - write: {at: 0x20000ffc, bytes: c01dce11c01dce11}
  - write: {at: 0x20037ffc, bytes: c01dce11c01dce11}
  - write: {at: 0x40000904, word: 0x20000, via: software}
  - write: {at: 0x40000984, word: 0x100000, via: software}
  - send: Z
  - wait_for: standby
  - run: 1h
  - pin: {P0.11: low}
  - wait_for: wake
  - read: {at: 0x20000ffc, size: 8, into: low}
  - read: {at: 0x20037ffc, size: 8, into: high}
  - assert: low[0:4] != 'c01dce11' and low[4:8] == 'c01dce11'
  - assert: high[0:4] == 'c01dce11' and high[4:8] != 'c01dce11'
