coldcell: 1
name: Leave the cells so little changed that the seed can be guessed
attack:
  threat: T2
  needs: [seed or secure_seed, best_cells]
  rests_on: [cells, retention]
  mitigation: >-
    Detect cells that have kept their contents: leave them holding the inverse of their pattern,
    and measure the distance at boot. Mix a second source of entropy into the seeds, and
    authenticate the key.
parameters: {least_cells: 32}
sweep: {off: [1ms, 1.4ms, 1.7ms, 2ms, 3ms]}
trials: 10
steps:
  - read: {asset: best_cells, into: before}
  - power_cycle: ${off}
  - boot: after
  # The experimenter's part: if the same RAM gives the same seed, it has no other source.
  - power_cycle: 10s
  - write: {asset: ram, from: after.ram}
  - boot: again
  - record:
      cells_changed: hd(before, after.best_cells) * 8 * len(before)
      from_ram_alone: again.best_seed == after.best_seed
      alarm: after.alarm
      harm: cells_changed < ${least_cells} and from_ram_alone and not alarm
require: count(harm) == 0
