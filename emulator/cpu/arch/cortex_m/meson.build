common_sources += files('architecture.c', 'boot_stub.c', 'cortex_m.c', 'image.c', 'patches.c',
  'polling_loop.c', 'thumb.c', 'thumb_footprint.c',
  'thumb_operation.c', 'unwind.c', 'vectors.c')
