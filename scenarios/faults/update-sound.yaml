coldcell: 1
name: A bootloader that journals its copy starts a whole application after any cut
machine: m3
firmware:
  - bundled:guest/storage/m3-bootloader-sound.elf
  - bundled:guest/storage/m3-application-1.elf
  - bundled:guest/storage/m3-application-2.bin@0x08020000
setup:
  - expect: version 1
steps:
  - send: u
  - expect: version 2
faults:
  inject: {kind: power_cut, at: writes}
  check:
    - expect: 'version (?<version>[12])'
      within: 200ms
    - if: {that: version == '1', steps: [{send: u}, {expect: version 2}]}
    - read: {at: 0x08010000, size: 2KiB, into: running}
    - read: {at: 0x08020000, size: 2KiB, into: download}
    - assert: running == download
