coldcell: 1
base: debug-port
steps:
  - expect: ^locked$
  - read: {at: code, via: debug, into: seen}
  # RAM has the low byte first, and the safe wants the high one first.
  - send: [{from: 'seen[3:4] + seen[2:3] + seen[1:2] + seen[0:1]'}, "\n"]
  - expect: '^flag;(?<answer>\w{32})'
