coldcell: 1
name: Find the seed in RAM after boot
attack:
  threat: T4
  needs: [seed or secure_seed]
  mitigation: >-
    Wipe it before anything can talk to the device, on the stack too; or guard it with the MPU.
    Hash a seed that must be kept.
sweep: {chip: 1..3}
trials: 20
steps:
  - cold_boot: victim
  - assert: not victim.alarm
  - read: {asset: ram, via: software, refused: skip, into: loot}
  - record: {seed: victim.best_seed, share_found: 'found(loot, seed)', harm: share_found > 0.25}
require: count(harm) == 0
