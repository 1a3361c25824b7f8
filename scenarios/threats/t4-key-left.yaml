coldcell: 1
name: Find the key in RAM after boot
attack:
  threat: T4
  needs: [key]
  mitigation: >-
    Wipe it before anything can talk to the device, on the stack too; or guard it with the MPU.
sweep: {chip: 1..3}
trials: 20
steps:
  - cold_boot: victim
  - assert: not victim.alarm
  - read: {asset: ram, via: software, refused: skip, into: loot}
  - record: {key: victim.key, share_found: 'found(loot, key)', harm: share_found > 0.25}
require: count(harm) == 0
