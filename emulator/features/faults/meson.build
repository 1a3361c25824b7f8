common_sources += files(
  'blocks.c',
  'convergence.c',
  'effects.c',
  'fault_plan.c',
  'fault_space.c',
  'fault_text.c',
  'golden.c',
  'injection.c',
  'inlined.c',
  'places.c',
  'rules.c',
  'survey.c',
)
