coldcell: 1
name: SLEEPDEEP is kept, and Stop halts SysTick, ends on HSI and needs EXTI clear
machine: m3
firmware: bundled:tests/guests/probe.elf
setup:
  - expect: ready
steps:
  - call: {function: write_and_read, args: [0xe000ed10, 0xff], into: scr}
  - assert: scr == 0x16
  - reset: pin
  - expect: ready
  - call: {function: ticks_during_stop, args: [0], into: ticks_seen}
  - read: {at: interrupts, into: alarms}
  - read: {at: 0x40021004, size: 4, into: cfgr}
  - run: 31us
  - read: {at: 0x4000281c, size: 4, into: rtc}
  - assert: ticks_seen == 0 and le(alarms) == 1 and le(cfgr) == 0 and le(rtc) == 512
  - reset: pin
  - expect: ready
  - call: {function: ticks_during_stop, args: [1], into: ticks_seen}
  - read: {at: interrupts, into: alarms}
  - assert: ticks_seen == 0 and le(alarms) == 0
  - reset: pin
  - expect: ready
  - call: {function: stop_with_a_line_pending, args: [0], into: after_wfi}
  - call: {function: stop_with_a_line_pending, args: [1], into: after_wfe}
  - assert: after_wfi == 8 and after_wfe == 8
