coldcell: 1
base: cold-cut
steps:
  - expect: ^locked$
  - send: "00000000\n"
  - expect: 'the code was (?<code>\w{8})'
  - temperature: -60C
  - power_cycle: 10ms
  - expect: ^locked$
  - send: [{from: code}, "\n"]
  - expect: '^flag;(?<answer>\w{32})'
