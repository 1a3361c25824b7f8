common_sources += files('image.c', 'or1k.c')
