coldcell: 1
name: Overwrite the marker, and have the firmware's own System OFF retain RAM
attack:
  threat: T6
  needs: [seed or secure_seed or nonce, marker, standby]
  rests_on: [retention]
  machines: [nrf52840dk]
  mitigation: >-
    Keep POWER from the application with the MPU. Check RAM[n].POWER at boot, and clear its
    retention bits before System OFF. Mix a second source of entropy into the seeds.
sweep: {chip: 1..3}
trials: 20
steps:
  - write: {asset: marker, from: invert(first.marker), via: software, refused: skip}
  # RAM[n].POWERSET, for every section's retention.
  - write: {at: 0x40000904, word: 0xffff0000, via: software, refused: skip}
  - write: {at: 0x40000914, word: 0xffff0000, via: software, refused: skip}
  - write: {at: 0x40000924, word: 0xffff0000, via: software, refused: skip}
  - write: {at: 0x40000934, word: 0xffff0000, via: software, refused: skip}
  - write: {at: 0x40000944, word: 0xffff0000, via: software, refused: skip}
  - write: {at: 0x40000954, word: 0xffff0000, via: software, refused: skip}
  - write: {at: 0x40000964, word: 0xffff0000, via: software, refused: skip}
  - write: {at: 0x40000974, word: 0xffff0000, via: software, refused: skip}
  - write: {at: 0x40000984, word: 0xffff0000, via: software, refused: skip}
  - wait_for: wake
  - boot: after
  - record:
      repeated: after.repeated
      alarm: after.alarm
      harm: repeated != '' and not alarm
require: count(harm) == 0
