common_sources += files(
  'codec.c',
  'result.c',
  'run.c',
)
