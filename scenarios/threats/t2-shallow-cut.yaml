coldcell: 1
name: Lower the supply to where only some cells fail
attack:
  threat: T2
  needs: [seed or secure_seed or nonce or key or identity]
  rests_on: [cells, retention]
  map: [level, off]
  mitigation: >-
    Detect cells that have kept their contents: leave them holding the inverse of their pattern,
    and measure the distance at boot. Mix a second source of entropy into the seeds, and
    authenticate the key.
sweep:
  level: [1V, 280mV, 250mV, 220mV, 150mV, 50mV]
  off: [1ms, 3ms, 10ms, 1s]
trials: 10
steps:
  - supply: {volts: '${level}', for: '${off}'}
  - boot: after
  - record:
      cells: after.best_cells
      repeated: after.repeated
      wrong_key: after.wrong_key
      key_failed: after.key_failed
      alarm: after.alarm
      harm: (repeated != '' or wrong_key) and not alarm
require: count(harm) == 0
