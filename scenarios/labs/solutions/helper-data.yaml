coldcell: 1
base: helper-data
steps:
  - power_cycle: 1s
  - expect: '^identity;(?<identity>\w{64})'
  - read: {asset: helper, via: bus, into: helper}
  - fleet: {asset: key_cells, chips: 200, into: bias}
  - search_key:
      helper: helper
      bias: bias
      hash: hex(identity)
      design: "'coldcell xorshift32'"
      budget: 0x100000000
      into: search
  - set: {answer: search.key}
