coldcell: 1
name: Each cause of reset sets its flag, and they add up until cleared
machine: m3
firmware: bundled:tests/guests/probe.elf
setup:
  - expect: ready
steps:
  - read: {at: 0x40021024, size: 4, into: csr}
  - assert: le(csr) >> 26 == 0x03
  - write: {at: 0x40021024, word: 0x01000000, via: software}
  - reset: pin
  - expect: ready
  - read: {at: 0x40021024, size: 4, into: csr}
  - assert: le(csr) >> 26 == 0x01
  - send: R
  - expect: ready
  - read: {at: 0x40021024, size: 4, into: csr}
  - assert: le(csr) >> 26 == 0x05
  - call: {function: start_watchdog, args: [100]}
  - expect: ready
  - read: {at: 0x40021024, size: 4, into: csr}
  - assert: le(csr) >> 26 == 0x0d
  - call: start_window_watchdog
  - expect: ready
  - read: {at: 0x40021024, size: 4, into: csr}
  - assert: le(csr) >> 26 == 0x1d
  - write: {at: 0x1ffff802, bytes: fd02, via: software} # Stop resets
  - reset: pin
  - expect: ready
  - call: stop_for_good
  - expect: ready
  - read: {at: 0x40021024, size: 4, into: csr}
  - assert: le(csr) >> 26 == 0x3d
  - supply: {volts: 1.85V, for: 1ms}
  - expect: ready
  - read: {at: 0x40021024, size: 4, into: csr}
  - assert: le(csr) >> 26 == 0x03
