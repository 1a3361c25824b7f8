coldcell: 1
name: Change the helper data
attack:
  threat: T5
  needs: [helper, key or identity]
  mitigation: >-
    Store a tag over the helper data and the key, and give out no key that fails it; or
    write-protect the helper data.
sweep: {bytes: [1, 4, 4096], chip: 1..2}
trials: 10
steps:
  - set:
      size: len(first.helper)
      mask: (noise(1, ${bytes}) + fill('00', size))[0:size]
  - write: {asset: helper, from: first.helper ^ mask, via: software, refused: skip}
  - cold_boot: after
  - record:
      wrong_key: after.wrong_key
      alarm: after.alarm
      harm: wrong_key and not alarm
require: count(harm) == 0
