machine_sources += files('boards.c', 'm3.c', 'nrf52840dk.c', 'or1200.c')
