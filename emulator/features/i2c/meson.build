common_sources += files(
  'steps.c',
)
