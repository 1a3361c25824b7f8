coldcell: 1
name: A store that settles its log keeps the setting through any cut
machine: ${board}
sweep: {board: [m3, nrf52840dk]}
firmware: bundled:guest/storage/${board}-settings-sound.elf
setup:
  - expect: setting
  - repeat:                     # so that a log fills its page during the steps
      times: 83
      steps: [{send: a}, {expect: saved a}]
steps:
  - send: b
  - expect: saved b
  - send: c
  - expect: saved c
faults:
  inject: {kind: power_cut, at: writes, cuts: 9}
  check:
    - expect: 'setting (?<first>.)'
    - assert: first == 'a' or first == 'b' or first == 'c'
    - repeat:                   # weak cells may read otherwise at a later start
        times: 3
        steps:
          - power_cycle: 1s
          - expect: 'setting (?<again>.)'
          - assert: again == first
    - send: d
    - expect: saved d
    - power_cycle: 1s
    - expect: setting d
trials: 4
