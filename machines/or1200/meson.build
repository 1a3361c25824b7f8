machine_sources += files('board.c', 'flash.c', 'memguard.c', 'system.c', 'tick.c', 'uart.c')
