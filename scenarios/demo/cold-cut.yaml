# The guest takes a boot for cold if the chip has lost power and a marker in RAM has gone.
# Frozen SRAM keeps its contents through a short cut, so wiping the marker is enough to fool it.
coldcell: 1
name: Wipe the marker, freeze the chip to -40C, and cut its power
machine: m3
firmware: bundled:guest/m3-seeds.elf
sweep: {cut: [1s, 1ms]}
steps:
  - expect: 'seed;(?<first>[0-9A-F]{8}) \(cold boot\)'
  - write: {at: puf_marker, word: 0}
  - temperature: -40C
  - power_cycle: ${cut}
  - expect: 'seed;(?<second>[0-9A-F]{8}) \(cold boot\)'
  - record: {before: first, after: second, repeated: first == second}
