machine_sources += files('flash.c', 'memguard.c', 'system.c', 'tick.c', 'uart.c')
