coldcell: 1
name: The weak demo device, with 13 repetitions
machine: m3
firmware: bundled:guest/labs/m3-repetitive.elf
enrol:
  - flash: bundled:guest/labs/m3-repetitive-enrol.elf
  - power_cycle: 1s
  - expect: '^enrolled$'
cold_boot: wake
ready: '^ready$'
alarm: '^alarm;'
assets:
  key: {at: puf_key, when: main}
  identity: {console: 'identity;(\w+)'}
  helper: {memory: nor, at: 0, size: 234}
  key_cells: {at: puf_key_cells, size: 234}
code: {offset: 9, repetitions: 13, generator: xorshift32}
