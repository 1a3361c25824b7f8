coldcell: 1
name: Show that the simple seed tells of the secure seed's cells
attack:
  threat: T3
  needs: [seed, secure_cells]
  mitigation: >-
    Give the simple seed cells of its own, apart from those of the secure seed.
trials: 20
steps:
  # The experimenter's part: two boots on the same RAM, and one on which a few cells differ.
  - cold_boot: one
  - reset: cold
  - write: {asset: ram, from: one.ram}
  - boot: same
  - reset: cold
  - write: {asset: ram, from: one.ram}
  - write: {asset: secure_cells, from: first.secure_cells}
  - boot: other
  - record:
      from_ram_alone: same.seed == one.seed
      harm: from_ram_alone and other.seed != one.seed and not other.alarm
require: count(harm) == 0
