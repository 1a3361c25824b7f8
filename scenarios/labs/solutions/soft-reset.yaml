coldcell: 1
base: soft-reset
steps:
  - expect: ^locked$
  - send: "00000000\n"
  - expect: 'the code was (?<code>\w{8})'
  - reset: pin
  - expect: ^locked$
  - send: [{from: code}, "\n"]
  - expect: '^flag;(?<answer>\w{32})'
