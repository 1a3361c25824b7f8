coldcell: 1
name: The watchdog ends sleep and a fault, and outlives a soft reset but not System OFF
machine: nrf52840dk
firmware: bundled:tests/guests/nrf52840dk/probe.elf
setup:
  - expect: ready
allow: [fault]  # the watchdog is what ends one
steps:
  - call: {function: start_watchdog, args: [100]}
  - send: R
  - expect: ready
  - send: E
  - run: 99ms
  - wait_for: reset
    within: 2ms
  - expect: ready
  - call: {function: start_watchdog, args: [10]}
  - call: fpu_without_access
  - expect: ready
  - call: {function: start_watchdog, args: [10]}
  - send: Z
  - never: ready
  - run: 1s
