report_sources += files('lcov.c', 'tracefile.c')
