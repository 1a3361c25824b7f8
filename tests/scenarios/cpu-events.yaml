coldcell: 1
name: WFE sleeps until an interrupt, a SEV or SEVONPEND
machine: m3
firmware: bundled:tests/guests/probe.elf
setup:
  - expect: ready
steps:
  - call: {function: ticks_after_wfe, args: [0], into: plain}
  - call: {function: ticks_after_wfe, args: [1], into: after_sev}
  - assert: plain == 1 and after_sev == 0
  - call: {function: ticks_after_wfe_with_pending_interrupt, args: [0], into: plain}
  - call: {function: ticks_after_wfe_with_pending_interrupt, args: [0x10], into: on_pend}
  - assert: plain == 1 and on_pend == 0
