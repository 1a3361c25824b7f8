coldcell: 1
name: A handler that uses the FPU leaves the sums of the code that it interrupts alone
machine: nrf52840dk
firmware: bundled:tests/guests/nrf52840dk/probe.elf
setup:
  - expect: ready
steps:
  - call: {function: sum_series, args: [3000, 0], into: alone}
  - call: {function: sum_series, args: [3000, 211], into: interrupted}
  - read: {at: ticks, into: count}
  - assert: alone == 0x3fd28214 and interrupted == alone and le(count) > 100
