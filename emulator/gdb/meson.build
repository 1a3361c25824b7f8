gdb_sources += files(
  'commands.c',
  'monitor.c',
  'queries.c',
  'server.c',
)
