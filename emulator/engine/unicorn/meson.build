unicorn = dependency('unicorn', version: '>= 2.0.1', include_type: 'system')

unicorn_engine = declare_dependency(
  link_whole: static_library('unicorn_engine', 'accesses.c', 'code.c', 'core.c', 'engine.c',
    'exceptions.c', 'nvic.c', 'own_instructions.c', 'registers.c', 'system_control.c',
    'translated.c', include_directories: root, dependencies: [glib, unicorn]),
  dependencies: unicorn)
