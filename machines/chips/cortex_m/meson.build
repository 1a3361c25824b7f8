machine_sources += files('debug.c', 'dwt.c', 'itm.c', 'systick.c')
