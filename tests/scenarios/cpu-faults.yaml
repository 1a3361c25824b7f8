coldcell: 1
name: Faults are precise, and a trap counts from the next instruction
machine: m3
firmware: bundled:tests/guests/probe.elf
setup:
  - expect: ready
steps:
  - call: {function: fault_from_running_off_the_end, into: status}
  - assert: status == 0x100
  - call: {function: base_after_half_an_ldrd, into: base}
  - assert: base == 0x2000fffc
  - repeat:
      times: 3
      steps:
        - call: {function: fault_from_unaligned_load, args: [0x200], into: allowed}
  - call: {function: fault_from_unaligned_load, args: [0x208], into: trapped}
  - assert: allowed == 0 and trapped == 0x20000001
