common_sources += files(
  'calls.c',
  'checks.c',
  'coverage.c',
  'defects.c',
  'inspector.c',
  'naming.c',
  'overflows.c',
  'secrets.c',
  'trace.c',
  'unwritten.c',
  'unwritten_reads.c',
  'writers.c',
)
