coldcell: 1
name: Each wake from standby gives a new seed
machine: m3
firmware: bundled:guest/m3-seeds.elf
sweep: {chip: 1..4}
setup:
  - never: 'not fresh'
  - wait_for: standby
  - expect: 'seed;(?<before>[0-9A-F]{8})'
  - read: {at: puf_secure_cells, into: cells_before}
trials: 500
steps:
  - expect: 'seed;(?<seed>[0-9A-F]{8})'
  - expect: 'seedsecure;(?<secure>[0-9a-f]{64})'
  - read: {at: puf_secure_cells, into: cells}
  - assert: sha256(cells) == secure
  - record: {seed: seed, fresh: seed != before, noise: "hd(cells, cells_before)"}
require: rate(fresh) > 0.98 and mean(noise) > 0.04 and mean(noise) < 0.07
