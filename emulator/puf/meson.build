common_sources += files(
  'bias.c',
  'generator.c',
  'key_search.c',
  'secret_search.c',
  'sketch.c',
)
