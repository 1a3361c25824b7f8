common_sources += files(
  'protocol.c',
  'transport.c',
  'wire_types.c',
)
