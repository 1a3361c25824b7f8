coldcell: 1
name: Key failures against code length (section 7.2)
machine: m3
parameters: {boots: 5000}
firmware: bundled:guest/m3-hardened-enrol.elf
sweep:
  offset: [9, 18, 24]
  repetitions: [1, 3, 5, 7, 13]
trials: ${boots}
setup:
  # PufConfig: the paper's defences, then the code.
  - &defences {write: {at: device_config, word: 3}}
  - &code {write: {at: device_config+4, word: '${offset} | ${repetitions} << 8'}}
  - run_to: puf_start
  - read: {at: puf_key, into: enrolled}
  - flash: bundled:guest/m3-hardened.elf
  - *defences
  - *code
steps:
  - power_cycle: 1s
  - run_to: main
  - read: {at: puf_key, into: key}
  - record: {failed: key != enrolled}
