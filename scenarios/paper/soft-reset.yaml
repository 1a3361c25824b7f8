coldcell: 1
name: Soft-reset detection against off time (section 5.3)
machine: m3
firmware: bundled:guest/m3-seeds.elf
sweep:
  chip: 1..4
  off: [500us, 1ms, 1500us, 2ms, 3ms, 5ms, 10ms, 1s]
trials: 200
setup:
  - expect: seedsecure
  - read: {at: puf_marker, into: marker}
  - read: {at: puf_secure_cells, into: cells}
  # Unlike any power-up, so that a cell that keeps its value shows.
  - write: {at: puf_secure_cells, from: invert(cells)}
steps:
  - power_cycle: ${off}
  - read: {at: puf_marker, into: marker_now}
  - read: {at: puf_secure_cells, into: cells_now}
  - expect: '\((?<verdict>soft|cold)'
  - record:
      marker_distance: hd(marker, marker_now)
      cells_unlike_a_power_up: hd(cells, cells_now)
      fooled: verdict == 'cold' and hd(cells, cells_now) > 0.2
