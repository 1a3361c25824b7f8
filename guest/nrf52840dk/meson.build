nrf_basics = files('../print.c', 'console.c', 'power.c', '../cortex_m/startup.c', 'supervise.c')
nrf_support = nrf_basics + files('store_nor.c')
nrf_hardened_support = nrf_basics + files('store_flash.c')
nrf_inputs = guest_inputs + files('nrf52840.h', 'nrf52840dk.h', 'nrf52840dk.ld')
nrf_flags = [
  '-mcpu=cortex-m4', '-mfpu=fpv4-sp-d16', '-mfloat-abi=hard', guest_flags,
  '-T', meson.current_source_dir() / 'nrf52840dk.ld',
]
