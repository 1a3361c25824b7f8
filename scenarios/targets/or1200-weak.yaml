coldcell: 1
name: The weak demo device on the OR1200
machine: or1200
profile: m3-new  # its cells have a bias, without which the search for the key takes minutes
firmware: bundled:guest/or1200-weak.elf
enrol:
  - flash: bundled:guest/or1200-weak-enrol.elf
  - power_cycle: 1s
  - expect: '^enrolled$'
cold_boot: power_cycle
ready: '^ready$'
alarm: '^alarm;'
assets:
  seed: {at: puf_seed, when: main}
  secure_seed: {at: puf_secure_seed, when: main}
  key: {at: puf_key, when: main}
  identity: {console: 'identity;(\w+)'}
  nonce: {console: 'nonce;(\w+)'}
  marker: puf_marker
  helper: {at: 0xf0300000, size: 108}
  seed_cells: puf_seed_cells
  secure_cells: puf_secure_cells
  key_cells: {at: puf_key_cells, size: 108}
code: {offset: 18, repetitions: 3, generator: xorshift32}
