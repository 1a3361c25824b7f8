machine_sources = []
subdir('chips/cortex_m')
subdir('chips/nrf52')
subdir('chips/or1200')
subdir('chips/stm32f1')
subdir('parts')
subdir('boards')
