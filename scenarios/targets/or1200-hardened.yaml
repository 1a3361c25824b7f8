coldcell: 1
name: The hardened demo device on the OR1200
machine: or1200
firmware: bundled:guest/or1200-hardened.elf
enrol:
  - flash: bundled:guest/or1200-hardened-enrol.elf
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
  helper: {at: 0xf0300000, size: 1364}
  seed_cells: puf_seed_cells
  secure_cells: puf_secure_cells
  key_cells: puf_key_cells
code: {offset: 24, repetitions: 5, generator: sha256, debiased: true}
accept: [T1]  # nothing closes the debug port or the bus
