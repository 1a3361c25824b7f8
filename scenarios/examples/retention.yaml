coldcell: 1
name: How much RAM a power cut changes, by off time and temperature
machine: m3
firmware: bundled:guest/m3-seeds.elf
sweep:
  temperature: [25C, -40C]
  cut: [1ms, 3ms, 10ms, 50ms, 1s]
trials: 10
steps:
  - read: {at: 0x20004000, size: 4KiB, into: pattern}
  - write: {at: 0x20004000, from: pattern ^ pattern}
  - power_cycle: ${cut}
  - read: {at: 0x20004000, size: 4KiB, into: after}
  - record: {ones: hw(after)}
