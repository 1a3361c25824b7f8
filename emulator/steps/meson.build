common_sources += files(
  'call_step.c',
  'console_steps.c',
  'erase_step.c',
  'feature.c',
  'functions.c',
  'logic_steps.c',
  'memory_steps.c',
  'pin_steps.c',
  'power_steps.c',
  'sensor_step.c',
  'time_steps.c',
)
