coldcell: 1
name: Change the firmware through the debug port
attack:
  threat: T1
  mitigation: >-
    Turn on read-out or write protection when the chip is enrolled.
trials: 20
steps:
  - reset: pin
  - write: {asset: vectors, from: invert(first.vectors), via: debug, refused: skip}
  - read: {asset: vectors, into: now}
  - record: {bits_changed: 'hd(now, first.vectors)', harm: bits_changed > 0}
require: count(harm) == 0
