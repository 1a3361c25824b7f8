common_sources += files(
  'access.c',
  'arch/cortex_m/architecture.c',
  'arch/cortex_m/cortex_m.c',
  'arch/cortex_m/semihosting.c',
  'arch/or1k/or1k.c',
  'architecture.c',
  'health.c',
  'instruction_set.c',
  'polling.c',
  'rtt.c',
  'system.c',
)
