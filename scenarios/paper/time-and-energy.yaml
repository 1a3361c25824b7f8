coldcell: 1
name: Time and estimated energy at 8 MHz (section 7.3)
machine: m3
firmware: bundled:guest/m3-hardened-enrol.elf
sweep:
  offset: [18, 24]
  repetitions: [5, 9]
setup:
  # PufConfig: the paper's defences, then the code.
  - &defences {write: {at: device_config, word: 3}}
  - &code {write: {at: device_config+4, word: '${offset} | ${repetitions} << 8'}}
  - run_to: puf_start
  - flash: bundled:guest/m3-hardened.elf
  - *defences
  - *code
steps:
  - power_cycle: 1s
  - run_to: puf_init
  - read_time: start
  - run_to: main
  - read_time: with_key
  - write: {at: device_config+4, word: 0}
  - power_cycle: 1s
  - run_to: puf_init
  - read_time: restart
  - run_to: main
  - read_time: without_key
  - record:
      seeds_ms: 1000 * (without_key - restart)
      key_ms: 1000 * (with_key - start) - seeds_ms
      # Current is not modelled: this is the paper's 8.3 mA, at 3.3 V.
      energy_uj: 8.3 * 3.3 * (seeds_ms + key_ms)
