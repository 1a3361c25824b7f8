common_sources += files(
  'effects.c',
  'fault_plan.c',
  'fault_space.c',
  'golden.c',
  'injection.c',
  'inlined.c',
  'places.c',
  'rules.c',
  'survey.c',
)
