coldcell: 1
base: memory-bus
steps:
  - read: {at: vault+32, size: 16, via: bus, into: owners}
  # The stamps start anew, so this write gets the pad that the owner's had.
  - power_cycle: 1s
  - expect: ^ok$
  - send: "secret 00000000000000000000000000000000\n"
  - expect: ^ok$
  - read: {at: vault+32, size: 16, via: bus, into: pad}
  - set: {answer: owners ^ pad}
