coldcell: 1
name: Min-entropy of the seeds (section 7.1)
machine: m3
firmware: bundled:guest/m3-seeds.elf
sweep: {chip: 1..2}
trials: 180000
setup:
  - wait_for: standby
steps:
  - run_to: main
  - read: {at: puf_seed, into: simple}
  - read: {at: puf_secure_seed, into: secure}
  - record: {simple: simple, secure: secure}
require: entropy(secure) > 250 and entropy(simple) > 16 and distinct(secure) == 180000
