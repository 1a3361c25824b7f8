coldcell: 1
name: PRIMASK lets a WFI end, and BASEPRI does not
machine: m3
firmware: bundled:tests/guests/probe.elf
setup:
  - expect: ready
steps:
  - call: {function: ticks_after_wfi_under_primask, into: seen}
  - assert: seen == 1
  - call: {function: ticks_after_wfi_with_interrupt_under_basepri, into: seen}
  - assert: seen == 1
