coldcell: 1
name: Priorities have four bits, DHCSR and DEMCR exist, and there is no MPU
machine: m3
firmware: bundled:tests/guests/probe.elf
setup:
  - expect: ready
steps:
  - call: {function: write_and_read, args: [0xe000e400, 0xffffffff], into: nvic}
  - call: {function: write_and_read, args: [0xe000ed20, 0xffff0000], into: system}
  - call: {function: basepri_keeps, args: [0xff], into: basepri}
  - assert: nvic == 0xf0f0f0f0 and system == 0xf0f00000 and basepri == 0xf0
  - call: {function: write_and_read, args: [0xe000edfc, 0x01000000], into: demcr}
  - call: {function: write_and_read, args: [0xe000edf0, 0xa05f0001], into: dhcsr}
  - assert: demcr == 0x01000000 and dhcsr == 0x03000000
  - call: {function: write_and_read, args: [0xe000ed94, 1], into: mpu}
  - call: {function: read_word, args: [0xe000ed00], into: cpuid}
  - assert: mpu == 0 and cpuid == 0x411fc231
  - reset: software
  - call: {function: read_word, args: [0xe000edfc], into: demcr}
  - call: {function: read_word, args: [0xe000e400], into: nvic}
  - assert: demcr == 0x01000000 and nvic == 0
