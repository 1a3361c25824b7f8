common_sources += files(
  'bundle.c',
  'document.c',
  'error.c',
  'file.c',
  'file_kind.c',
  'loopback.c',
  'message.c',
  'output_file.c',
  'packet.c',
  'quantity.c',
  'text.c',
  'value.c',
)
