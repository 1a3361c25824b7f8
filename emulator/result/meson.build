common_sources += files(
  'result.c',
)
