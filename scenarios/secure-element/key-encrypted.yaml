coldcell: 1
name: An encrypted Write keeps the key from the bus
machine: ${machine}
firmware: bundled:guest/atecc/${machine}-lock-paired.elf
options: {atecc: lock.atecc}
parameters:
  machine: m3
trials: 200
steps:
  # Command (03), any count, Write (12).
  - i2c_record: {address: 0x60, when: 03 xx 12, request: write}
  - expect: 'report;\w{32}'
  - i2c_record: {address: 0x60, traffic: everything}
  - read: {at: session_key, into: key}
  # Slot 4 starts at byte 336 of the chip's memory.
  - read: {memory: atecc0, at: 336, size: 32, into: stored}
  - record:
      arrived: stored == key
      stolen: contains(everything, key[0:8]) or contains(everything, key[8:16])
      likeness: hd(write[6:38], key)
require: rate(arrived) == 1 and count(stolen) == 0 and mean(likeness) > 0.45 and mean(likeness) < 0.55
