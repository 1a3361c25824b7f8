coldcell: 1
name: A device sees the time of its own instruction, and only idle loops are skipped
machine: m3
firmware: bundled:tests/guests/probe.elf
setup:
  - expect: ready
steps:
  - repeat:
      times: 2
      steps:
        - call: {function: cycles_of_16_instructions, into: cycles}
        - assert: cycles == 23
  - call: {function: polls_until_wrap, into: polls}
  - assert: polls > 80000 / 1.4375 / 5 and polls < 80000 / 1.4375 / 3
  - call: {function: polls_until_wrap_counted_in_memory, into: polls}
  - assert: abs(polls - 80000 / 1.4375 / 7) < 3
  - call: {function: timer_after_idle_poll, into: timer}
  - record: {timer: timer}
  - assert: timer > 79980 and timer < 80000
