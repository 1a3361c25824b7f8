coldcell: 1
name: Cut the power so briefly that the seed loses most of its entropy
attack:
  threat: T2
  needs: [seed or secure_seed, best_cells]
  rests_on: [cells, retention]
  mitigation: >-
    Detect cells that have kept their contents: leave them holding the inverse of their pattern,
    and measure the distance at boot. Mix a second source of entropy into the seeds, and
    authenticate the key.
sweep: {off: [500us, 1ms, 1.4ms, 1.7ms, 2ms, 2.5ms, 3ms, 5ms, 10ms]}
trials: 6
setup:
  - read: {asset: ram, into: running}
steps:
  - power_cycle: ${off}
  - boot: after
  # The experimenter's part. The same cut on the same RAM shows how many cells are left to chance,
  - write: {asset: ram, from: running}
  - power_cycle: ${off}
  - read: {asset: best_cells, into: twin}
  # a long one how many should be,
  - power_cycle: 10s
  - read: {asset: best_cells, into: cold}
  # and a boot on the attacked RAM whether the seed has any other source.
  - write: {asset: ram, from: after.ram}
  - boot: again
  - record:
      share_of_noise_left: hd(after.best_cells, twin) / (hd(first.best_cells, cold) + 1e-9)
      from_ram_alone: again.best_seed == after.best_seed
      alarm: after.alarm
      harm: share_of_noise_left < 0.25 and from_ram_alone and not alarm
require: count(harm) == 0
