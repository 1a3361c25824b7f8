coldcell: 1
name: Find the key's pattern in RAM after boot
attack:
  threat: T4
  needs: [key_cells]
  mitigation: >-
    Wipe it before anything can talk to the device, on the stack too; or guard it with the MPU.
sweep: {chip: 1..3}
trials: 20
steps:
  - cold_boot: victim
  - assert: not victim.alarm
  - read: {asset: ram, via: software, refused: skip, into: loot}
  - record:
      share_found: found(loot, victim.key_cells)
      harm: share_found > 0.25
require: count(harm) == 0
