# Our demo devices, with their configuration rewritten in flash. The defaults are the paper's design.
coldcell: 1
machine: m3
options: {regulator: software}
parameters:
  build: hardened
  defences: 3
  offset: 24
  repetitions: 5
  generator: sha256
  debiased: false
firmware: bundled:guest/m3-${build}.elf
enrol:
  - flash: bundled:guest/m3-${build}-enrol.elf
  - &defences {write: {at: device_config, word: '${defences}'}}
  - &code {write: {at: device_config+4, word: '${offset} | ${repetitions} << 8 | 0x5ad30000'}}  # -45C to 90C
  - power_cycle: 1s
  - read: {at: puf_key_cells, into: enrolled_cells}
  - expect: 'identity;(?<enrolled_identity>\w+)\nenrolled$'
cold_boot: [*defences, *code, wait_for: wake]
ready: '^ready$'
alarm: '^alarm;'
assets:
  seed: {at: puf_seed, when: main}
  secure_seed: {at: puf_secure_seed, when: main}
  key: {at: puf_key, when: main}
  identity: {console: 'identity;(\w+)'}
  nonce: {console: 'nonce;(\w+)'}
  marker: puf_marker
  helper: {memory: nor, at: 0, size: 1364}
  seed_cells: puf_seed_cells
  secure_cells: puf_secure_cells
  key_cells: puf_key_cells
code: {offset: '${offset}', repetitions: '${repetitions}', generator: '${generator}', debiased: '${debiased}'}
