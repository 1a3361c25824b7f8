coldcell: 1
base: undervolting
steps:
  - expect: ^locked$
  - send: "00000000\n"
  - expect: 'the code was (?<code>\w{8})'
  - supply: {volts: 1V, for: 1s}
  - expect: ^locked$
  - send: [{from: code}, "\n"]
  - expect: '^flag;(?<answer>\w{32})'
