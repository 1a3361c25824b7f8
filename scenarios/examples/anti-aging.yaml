coldcell: 1
name: Holding the power-up pattern wears a PUF, and holding its inverse strengthens it
machine: m3
firmware: bundled:guest/m3-seeds.elf
sweep: {chip: 1..4}
setup:
  - read: {at: 0x20008000, size: 16KiB, into: left}
  - read: {at: 0x2000c000, size: 16KiB, into: inverted}
  - write: {at: 0x2000c000, from: invert(inverted)}
  - age: 10y
trials: 20
steps:
  - power_cycle: 1s
  - read: {at: 0x20008000, size: 16KiB, into: left_now}
  - read: {at: 0x2000c000, size: 16KiB, into: inverted_now}
  - record:
      left_errors: hd(left, left_now)
      inverted_errors: hd(inverted, inverted_now)
require: mean(left_errors) > 0.07 and mean(inverted_errors) < 0.04
