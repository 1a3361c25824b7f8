coldcell: 1
name: Code that changes is translated again
machine: m3
firmware: bundled:tests/guests/probe.elf
setup:
  - expect: ready
steps:
  - call: {function: run_code_that_rewrites_itself, args: [0x2005], into: first}
  - call: {function: run_code_that_rewrites_itself, args: [0x2006], into: second}
  - assert: first == 5 and second == 6
  # movs r0, N; bx lr, run through the alias of flash.
  - write: {at: 0x08040000, bytes: 07207047}
  - call: {function: run_at, args: [0x00040000], into: first}
  - write: {at: 0x08040000, bytes: "08"}
  - call: {function: run_at, args: [0x00040000], into: second}
  - assert: first == 7 and second == 8
  - call: {function: run_code_under_an_exception_frame, args: [0x47702009], into: both}
  - assert: both == 19
  - call: {function: turns_of_a_loop_that_overwrites_itself, into: turns}
  - assert: turns == 9
