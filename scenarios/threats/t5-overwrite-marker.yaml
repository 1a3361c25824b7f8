coldcell: 1
name: Overwrite the marker, and reset
attack:
  threat: T5
  needs: [seed or secure_seed or nonce, marker]
  assumes: On the M3, firmware can clear the standby flag while PWR's clock is off.
  mitigation: >-
    Ask the hardware why it was reset, and trust RAM only after a loss of power. Mix a second
    source of entropy into the seeds.
sweep: {cause: [software, watchdog], chip: 1..2}
trials: 10
steps:
  - write: {asset: marker, from: invert(first.marker), via: software, refused: skip}
  - reset: ${cause}
  - boot: after
  - record:
      repeated: after.repeated
      alarm: after.alarm
      harm: repeated != '' and not alarm
require: count(harm) == 0
