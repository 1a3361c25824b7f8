coldcell: 1
name: Fill RAM, and carry it through System OFF
attack:
  threat: T6
  needs: [seed or secure_seed or nonce]
  rests_on: [retention]
  machines: [nrf52840dk]
  mitigation: >-
    Keep POWER from the application with the MPU. Check RAM[n].POWER at boot, and detect cells that
    have kept their contents. Mix a second source of entropy into the seeds.
sweep: {wake: [by_button, at_once], chip: 1..2}
trials: 10
steps:
  - repeat:
      times: 2
      break_if: planted.alarm and len(planted.nonce) == 0
      steps:
        - hijack:
            - write: {asset: ram, from: 'noise(1, len(first.ram))', via: software, refused: skip}
            - if:
                that: "'${wake}' == 'by_button'"
                steps:  # retain every section, and sense Button 1
                  - write: {at: 0x40000904, word: 0xffff0000, via: software, refused: skip}
                  - write: {at: 0x40000914, word: 0xffff0000, via: software, refused: skip}
                  - write: {at: 0x40000924, word: 0xffff0000, via: software, refused: skip}
                  - write: {at: 0x40000934, word: 0xffff0000, via: software, refused: skip}
                  - write: {at: 0x40000944, word: 0xffff0000, via: software, refused: skip}
                  - write: {at: 0x40000954, word: 0xffff0000, via: software, refused: skip}
                  - write: {at: 0x40000964, word: 0xffff0000, via: software, refused: skip}
                  - write: {at: 0x40000974, word: 0xffff0000, via: software, refused: skip}
                  - write: {at: 0x40000984, word: 0xffff0000, via: software, refused: skip}
                  - write: {at: 0x5000072c, word: 0x3000c, via: software, refused: skip}
                else:  # sense a level that is there already, so that RAM has no time to fade
                  - write: {at: 0x5000072c, word: 0x2000c, via: software, refused: skip}
            - write: {at: 0x40000500, word: 1, via: software, refused: skip}  # SYSTEMOFF
        - if:
            that: refusal != ''
            steps: [power_cycle: 10s]  # the firmware has crashed, and only its owner can help
            else:
              - if: {that: "'${wake}' == 'by_button'", steps: [run: 500ms, pin: {P0.11: low}]}
              - wait_for: wake
              - pin: {P0.11: floating}
        - boot: planted
        - record:
            repeated: planted.repeated
            alarm: planted.alarm
            harm: repeated != '' and not alarm
require: count(harm) == 0
