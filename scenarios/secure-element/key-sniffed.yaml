coldcell: 1
name: A key on its way to TempKey is there for anyone on the bus
machine: ${machine}
firmware: bundled:guest/atecc/${machine}-lock-trusting.elf
options: {atecc: lock.atecc}
parameters:
  machine: m3
trials: 200
steps:
  # Command (03), any count, Nonce (16) in pass-through mode (03).
  - i2c_record: {address: 0x60, when: 03 xx 16 03, request: nonce}
  - expect: 'report;(?<report>\w{32})'
  - read: {at: session_key, into: key}
  # The thief decrypts the report on the same chip: wake, Nonce, AES.
  - run: 1ms
  - i2c_replay: {address: 0}
  - i2c_replay: {address: 0x60, from: nonce}
  - i2c_replay:
      address: 0x60
      bytes: '03'
      from: atecc_packet('5101ffff' + report)
      answer: plain
      size: 19
  - record:
      stolen: nonce[6:38] == key
      understood: plain[1:17] == '74686520646f6f722069732073687574'
require: rate(stolen) == 1 and rate(understood) == 1
