arm_gcc = find_program('arm-none-eabi-gcc')

# Guests are installed as they lie in the build folder. Each folder gives its own `install_dir`.
shipped = {'build_by_default': true, 'install': true, 'install_mode': 'rw-r--r--',
           'install_dir': bundle / 'guest'}

m3_support = files('print.c', 'm3/console.c', 'm3/noise.c', 'm3/pins.c', 'm3/power.c', 'cortex_m/startup.c',
                   'm3/store.c', 'm3/supervise.c')
# These need no board, so they build for the host too.
puf_portable = files('puf/extractor.c', 'puf/golay.c', 'puf/helper.c', 'puf/sha256.c')
puf_library = puf_portable + files('puf/key.c', 'puf/puf.c', 'puf/random.c')
guest_inputs = files('board.h', 'cortex_m/startup.h', 'demos/device.h', 'm3/m3.h', 'm3/m3.ld', 'm3/stm32f103.h',
                     'puf/bytes.h', 'puf/extractor.h', 'puf/golay.h', 'puf/helper.h', 'puf/key.h',
                     'puf/puf.h', 'puf/random.h', 'puf/sha256.h', 'supply.h')

# There is no C library, so loops must not become calls to memcpy.
guest_flags = [
  '-mthumb', '-std=c11', '-O2', '-g', '-ffreestanding', '-nostdlib',
  '-fno-tree-loop-distribute-patterns', '-Wall', '-Wextra', '-Wconversion',
  get_option('werror') ? '-Werror' : '-Wno-error',
  '-I', meson.project_source_root(), get_option('guest_args'),
]
m3_flags = ['-mcpu=cortex-m3', guest_flags, '-T', meson.current_source_dir() / 'm3/m3.ld']

subdir('nrf52840dk')

demos = {'seeds': files('demos/seeds.c')}
foreach build : ['weak', 'hardened']
  demos += {
    build: files('demos/device.c', 'demos/identity.c', 'demos' / build + '.c'),
    build + '-enrol': files('demos/enrol.c', 'demos/identity.c', 'demos' / build + '.c'),
  }
endforeach

foreach name, sources : demos
  custom_target(output: 'm3-@0@.elf'.format(name), input: [sources, m3_support, 'm3/supply.c', puf_library],
    depend_files: guest_inputs, command: [arm_gcc, m3_flags, '@INPUT@', '-lgcc', '-o', '@OUTPUT@'],
    kwargs: shipped)
  custom_target(output: 'nrf52840dk-@0@.elf'.format(name),
    input: [sources, name.startswith('hardened') ? nrf_hardened_support : nrf_support, puf_library],
    depend_files: nrf_inputs, command: [arm_gcc, nrf_flags, '@INPUT@', '-lgcc', '-o', '@OUTPUT@'],
    kwargs: shipped)
endforeach

subdir('or1200')
foreach name, sources : or1200_programs
  custom_target(output: 'or1200-@0@.elf'.format(name), input: [sources, or1200_support],
    depend_files: or1200_inputs, kwargs: shipped,
    command: [or1k_gcc, or1200_flags, '@INPUT@', '-lgcc', '-o', '@OUTPUT@'])
endforeach
subdir('atecc')
subdir('labs')
subdir('signature')
subdir('psa')
subdir('sensor')
subdir('storage')
