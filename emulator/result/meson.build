common_sources += files(
  'changes.c',
  'codec.c',
  'result.c',
  'run.c',
)
