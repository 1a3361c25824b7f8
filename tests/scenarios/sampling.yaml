coldcell: 1
name: A timer, the ADC, DMA and interrupts work together on what the script sets
machine: m3
firmware: bundled:tests/guests/probe.elf
setup:
  - expect: ready
steps:
  - pin: {PA1: 825mV}
  - call: {function: sample_by_timer, args: [1], into: tenths_of_ms}
  - read: {at: samples + 30, into: last}
  - assert: tenths_of_ms == 160 and le(last) == 1024
  - temperature: 85C
  - call: {function: sample_by_timer, args: [16]}
  - read: {at: samples, size: 2, into: first}
  - assert: le(first) == 1455
  - write: {at: 0x40000400, word: 1, via: software}
  - expect_pin: {PA6: low, PA1: low}
  - expect_pin: {PA6: high}
    within: 751us
  - run: 249us
  - read_pin: {PA6: still, PB0: floating_is_0}
  - assert: still == 1 and floating_is_0 == 0
  - expect_pin: {PA6: 0, PB0: floating}
    within: 2us
