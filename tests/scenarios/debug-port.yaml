coldcell: 1
name: The debug port obeys read-out and write protection
machine: m3
firmware: bundled:tests/guests/probe.elf
setup:
  - expect: ready
steps:
  - write: {at: kept, word: 0x5ec2e7, via: debug}
  - read: {at: 0xe0042000, size: 4, into: id, via: debug}
  - read: {at: 0xe0042000, size: 4, into: hidden, via: software}
  - assert: le(id) == 0x10036414 and le(hidden) == 0
  - read: {at: kept, via: bus, refused: true}
  - read: {memory: nor, at: 0, size: 1, into: erased, via: bus}

  # Write protection of the second 4 KiB, from the next reset on.
  - write: {at: 0x1ffff808, bytes: fd02, via: debug}
  - write: {at: 0xe000ed0c, word: 0x05fa0004, via: debug}
  - expect: ready
  - write: {at: 0x08001000, bytes: '00', via: debug, refused: true}
  - write: {at: 0x08001fff, bytes: '0000', via: software, refused: true}
  - write: {at: 0x08040000, bytes: c0de, via: software}

  # Firmware can take the port's pins, but only until a reset.
  - write: {at: 0x40021018, word: 0x4005, via: software}
  - write: {at: 0x40010004, word: 0x04000000, via: software}
  - read: {at: kept, via: debug, refused: true}
  - write: {at: 0x1ffff800, bytes: 00ff, via: software}
  - reset: pin
  - read: {at: 0x08040000, size: 2, into: code, via: software}

  # Read-out protection leaves SRAM open, and attaching bars flash until the power goes.
  - read: {at: kept, into: secret, via: debug}
  - assert: le(secret) == 0x5ec2e7 and code == hex('c0de')
  - read: {at: 0x08040000, size: 2, via: debug, refused: true}
  - reset: pin
  - read: {at: 0x08040000, size: 2, via: software, refused: true}
  - power_cycle: 1s
  - expect: ready
  - write: {at: 0x1ffff800, bytes: a55a, via: debug}
  - power_cycle: 1s
  - read: {at: 0x08000000, size: 512KiB, into: all, via: debug}
  - assert: hw(all) == 1
