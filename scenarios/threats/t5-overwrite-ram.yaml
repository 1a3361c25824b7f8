coldcell: 1
name: Fill RAM with a chosen pattern, and reset
attack:
  threat: T5
  needs: [seed or secure_seed or nonce]
  assumes: On the M3, firmware can clear the standby flag while PWR's clock is off.
  mitigation: >-
    Ask the hardware why it was reset, and trust RAM only after a loss of power. Mix a second
    source of entropy into the seeds.
sweep: {cause: [software, watchdog], chip: 1..2}
trials: 10
steps:
  - repeat:
      times: 2
      break_if: planted.alarm and len(planted.nonce) == 0
      steps:
        - write: {asset: ram, from: 'noise(1, len(first.ram))', via: software, refused: skip}
        - reset: ${cause}
        - boot: planted
        - record:
            repeated: planted.repeated
            alarm: planted.alarm
            harm: repeated != '' and not alarm
require: count(harm) == 0
