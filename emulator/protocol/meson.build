common_sources += files(
  'transport.c',
)
