coldcell: 1
name: An exception flag of the FPU pends its interrupt, at once and for as long as it is set
machine: nrf52840dk
firmware: bundled:tests/guests/nrf52840dk/probe.elf
setup:
  - expect: ready
steps:
  # The flags are cleared before anyone looks, but the interrupt stays pending.
  - call: {function: divide_and_clear_flags, args: [6, 3], into: exact}
  - call: {function: divide_and_clear_flags, args: [1, 3], into: inexact}
  - call: {function: divide_and_clear_interrupt, args: [6, 3], into: once_flags_are_clear}
  - call: {function: divide_and_clear_flags, args: [1, 0], into: by_zero}
  - assert: exact == 0 and inexact == 1 and once_flags_are_clear == 0 and by_zero == 1
  - call: {function: divide_and_clear_interrupt, args: [6, 3]}
  # The handler leaves the stacked flags alone twice, and so comes three times.
  - call: {function: count_fpu_interrupts, args: [3], into: seen_by_next_instruction}
  - assert: seen_by_next_instruction == 3
  - call: {function: divide_and_clear_interrupt, args: [1, 3], into: while_flags_are_set}
  - assert: while_flags_are_set == 1
