coldcell: 1
name: Entropy that the helper data leaves of a 24-byte offset (section 7.2)
target: target.yaml
sweep: {repetitions: [1, 5, 13], chip: 1..20}
steps:
  - fleet: {asset: key_cells, chips: 1000, into: bias}
  - read: {asset: helper, via: bus, into: helper}
  - decode: {cells: enrolled_cells, helper: helper, bias: bias, gives: hex(enrolled_identity), into: truth}
  - record: {bits_left: truth.bits_left}
require: min(bits_left) > 32
