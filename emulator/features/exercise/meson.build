common_sources += files(
  'exercise.c',
)
