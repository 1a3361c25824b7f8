common_sources += files('architecture.c', 'boot_stub.c', 'cortex_m.c', 'image.c', 'semihosting.c',
  'thumb.c', 'vectors.c')
