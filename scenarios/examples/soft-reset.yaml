coldcell: 1
name: A reset keeps RAM, and the guest notices
machine: m3
firmware: bundled:guest/m3-seeds.elf
sweep: {cause: [pin, software, watchdog]}
trials: 20
steps:
  - expect: 'seed;(?<first>[0-9A-F]{8}) \(cold boot\)'
  - read: {at: puf_secure_cells, into: before}
  - reset: ${cause}
  - expect: 'seed;(?<second>[0-9A-F]{8}) \(soft reset'
  - read: {at: puf_secure_cells, into: after}
  - assert: before == after and first != second
