common_sources += files(
  'functions.c',
  'steps.c',
)
