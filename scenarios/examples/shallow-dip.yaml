coldcell: 1
name: A dip that resets the chip but keeps RAM repeats the seed
machine: m3
firmware: bundled:guest/m3-seeds.elf
parameters: {level: 500mV}
sweep: {chip: 1..4}
setup:
  - expect: 'seedsecure;(?<first>[0-9a-f]{64})'
trials: 100
steps:
  - write: {at: puf_marker, word: 0}
  - supply: {volts: "${level}", for: 1s, ramp: 100us}
  - expect: 'cold boot'
  - expect: 'seedsecure;(?<second>[0-9a-f]{64})'
  - record: {repeated: first == second}
require: rate(repeated) > 0.9
