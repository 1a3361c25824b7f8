coldcell: 1
name: Each cause of reset sets its flag, and they add up until cleared
machine: nrf52840dk
firmware: bundled:tests/guests/nrf52840dk/probe.elf
setup:
  - expect: ready
steps:
  - read: {at: 0x40000400, size: 4, into: reasons}
  - assert: le(reasons) == 0
  - reset: pin
  - expect: ready
  - call: {function: start_watchdog, args: [10]}
  - expect: ready
  - send: R
  - expect: ready
  - read: {at: 0x40000400, size: 4, into: reasons}
  - assert: le(reasons) == 0x7
  - write: {at: 0x40000400, word: 0x5, via: software}
  - send: L
  - expect: ready
  - send: Z
  - wait_for: standby
  - pin: {P0.11: low}
  - expect: ready
  - read: {at: 0x40000400, size: 4, into: reasons}
  - assert: le(reasons) == 0x1000a
  - supply: {volts: 1.55V, for: 1ms}
  - expect: ready
  - read: {at: 0x40000400, size: 4, into: reasons}
  - assert: le(reasons) == 0
