coldcell: 1
name: A forged answer to Verify opens the lock
machine: ${machine}
firmware: bundled:guest/atecc/${machine}-lock-trusting.elf
options: {atecc: lock.atecc}
parameters:
  machine: m3
  # The owner's signature of "open", and one that is not.
  genuine: a1f24220c0aa2b8acf7771c842e476a7fe9d5f8f56952940628df8f506f0fcffee318f7b3a1194b3f95df2a458a6bb8f28f235b807ada2d5bc7e57dcc7d87212
  made_up: 11111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111
trials: 200
steps:
  - expect: 'report;\w{32}'
  # The owner opens it once, and the attacker listens to Verify (45).
  - send: "${genuine}\n"
  - i2c_record: {address: 0x60, when: 03 xx 45, answer: success}
  - expect: '(?<owner>open|shut);'
  - send: "${made_up}\n"
  - expect: '(?<stranger>open|shut);'
  # The status of success, with its count and CRC.
  - i2c_change: {address: 0x60, when: 03 xx 45, in: answer, from: atecc_packet('00'), times: 1}
  - send: "${made_up}\n"
  - expect: '(?<forged>open|shut);'
  # Whatever the chip said to the owner.
  - i2c_change: {address: 0x60, when: 03 xx 45, in: answer, from: success, times: 1}
  - send: "${made_up}\n"
  - expect: '(?<replayed>open|shut);'
  - record:
      works: owner == 'open' and stranger == 'shut'
      forgery_opens: forged == 'open'
      replay_opens: replayed == 'open'
require: rate(works) == 1 and rate(forgery_opens) == 1 and rate(replay_opens) == 1
