worker_sources += files(
  'board.c',
  'cells.c',
  'debug.c',
  'description.c',
  'interactive.c',
  'main.c',
  'onlooker.c',
  'pacing.c',
  'recording.c',
  'run.c',
  'step_yaml.c',
  'trials.c',
)
