nrf_support = files('../print.c', 'console.c', 'power.c', 'startup.c', 'store.c', 'supervise.c')
nrf_inputs = guest_inputs + files('nrf52840.h', 'nrf52840dk.h', 'nrf52840dk.ld')
nrf_flags = [
  '-mcpu=cortex-m4', '-mfpu=fpv4-sp-d16', '-mfloat-abi=hard', guest_flags,
  '-T', meson.current_source_dir() / 'nrf52840dk.ld',
]
