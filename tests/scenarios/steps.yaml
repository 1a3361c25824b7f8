coldcell: 1
name: run_to, call, send and wait_for do as they say
machine: m3
firmware: bundled:tests/guests/probe.elf
setup:
  - expect: ready\n
steps:
  - write: {at: kept, bytes: 68690a00}
  - call: {function: say, args: [kept]}
  - expect: ^hi$
  - call: {function: weigh, args: [1, 2, 3, 4, 5, 2 * 3], into: sum}
  - assert: sum == 654321
  - send: abc
  - run_to: echo
  - run_to: echo
  - call: {function: say, args: [kept + 1]}
  - expect: ^ai\nbc$
  - send: Z
  - wait_for: standby
  - wait_for: wake
    within: 61min
  - expect: ready\n
  - call: board_reset
  - expect: ready\n
