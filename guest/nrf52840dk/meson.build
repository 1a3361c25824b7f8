nrf_basics = files('../print.c', 'console.c', 'power.c', '../cortex_m/startup.c', 'supervise.c')
nrf_inputs = guest_inputs + files('nrf52840.h', 'nrf52840dk.h', 'nrf52840dk.ld')
nrf_cpu = ['-mcpu=cortex-m4', '-mfpu=fpv4-sp-d16', '-mfloat-abi=hard', '-mthumb']
nrf_flags = [nrf_cpu, guest_flags, '-T', meson.current_source_dir() / 'nrf52840dk.ld']
