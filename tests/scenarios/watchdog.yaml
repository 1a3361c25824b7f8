coldcell: 1
name: The watchdog ends Stop, Standby, a fault and a lock-up
machine: m3
firmware: bundled:tests/guests/probe.elf
setup:
  - expect: ready
allow: [fault]  # the watchdog is what ends one
steps:
  - send: WZ
  - run: 99ms
  - wait_for: reset
    within: 2ms
  - expect: ready
  - send: WF
  - run: 99ms
  - wait_for: reset
    within: 2ms
  - expect: ready
  - send: WL
  - run: 99ms
  - wait_for: reset
    within: 2ms
  - expect: ready
  - send: W
  - run: 1ms
  - call: stop_for_good
    within: 100ms
  - expect: ready
