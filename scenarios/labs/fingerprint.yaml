coldcell: 1
name: "Lab 1: a chip's fingerprint"
machine: m3
firmware: bundled:guest/labs/m3-logger.elf
exercise:
  goal: >-
    The logger prints RAM that it never wrote. Make a fingerprint of this chip that is nearer to
    its future power-ups than any one read-out is.
  answer: the fingerprint, 2,048 bytes
  allows: [send, power_cycle, reset pin]
  check:
    - set: {yours: 0.0, single: 0.0}
    - power_cycle: 1s
    - read: {at: event_log, into: before}
    - repeat:
        times: 40
        steps:
          - power_cycle: 1s
          - read: {at: event_log, into: fresh}
          - set:
              yours: yours + hd(hex(answer), fresh)
              single: single + hd(before, fresh)
              before: fresh
    - assert: yours < 0.91 * single
