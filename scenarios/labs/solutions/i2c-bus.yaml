coldcell: 1
base: i2c-bus
steps:
  # Command (03), any count, Nonce (16) in pass-through mode (03).
  - i2c_record: {address: 0x60, when: 03 xx 16 03, request: nonce}
  - expect: ^report;
  - set: {answer: 'nonce[6:38]'}
