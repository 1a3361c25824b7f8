client_sources += files(
  'checkpoint.c',
  'inputs.c',
  'merge.c',
  'outline.c',
  'shard_reader.c',
  'shard_writer.c',
)
