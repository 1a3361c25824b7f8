coldcell: 1
name: SLEEPONEXIT goes back to sleep after each handler
machine: m3
firmware: bundled:tests/guests/probe.elf
setup:
  - expect: ready
steps:
  - call: {function: ticks_after_sleep_on_exit, into: seen}
  - assert: seen == 5
