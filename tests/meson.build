subdir('guests')
custom_target(output: 'audited.elf', input: ['guests/audited.c', m3_support, puf_portable],
  depend_files: guest_inputs, command: [arm_gcc, m3_flags, '@INPUT@', '-lgcc', '-o', '@OUTPUT@'],
  build_by_default: true)

cmocka = dependency('cmocka', include_type: 'system')
folders = ['-DBUILD_FOLDER="@0@"'.format(meson.project_build_root()),
           '-DSOURCE_FOLDER="@0@"'.format(meson.project_source_root())]

support = static_library('test_support', 'support/bare_board.c', 'support/bare_nrf.c',
  'support/program.c',
  'support/cells.c', 'support/key_trial.c', 'support/server.c', 'support/testing.c',
  c_args: folders, dependencies: [cmocka, jansson, common, sram_analysis])

test_environment = {
  'G_DEBUG': 'fatal-criticals', 'G_SLICE': 'always-malloc',
  'LSAN_OPTIONS': 'print_suppressions=0:suppressions="@0@"'.format(
    meson.current_source_dir() / 'support/leaks.supp'),
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
}
subdir('atecc')
subdir('engines')
subdir('faults')
subdir('formats')
subdir('fuzz')
subdir('health')
subdir('install')
subdir('lab')
subdir('nrf52840dk')
subdir('or1200')
subdir('scale')
if has_psa
  subdir('sensor')
endif

suites = {
  'unit': ['aging', 'analysis', 'attacker', 'dumps', 'profiles', 'retention',
           'expressions', 'images', 'nor', 'peripherals', 'power', 'sram', 'transcript',
           'adc', 'chaos', 'dma', 'extractor', 'flash', 'i2c', 'radio', 'supervisors', 'svd', 'timers',
           'pads', 'usart'],
  'board': ['real_dumps', 'sram_commands', 'wear',
            'bad_input', 'determinism', 'library', 'paper', 'run', 'scenarios', 'state',
            'console', 'gdb', 'puf', 'recording',
            'audit', 'init', 'mitigations', 'targets'],
}
foreach suite, names : suites
  foreach name : names
    test(name,
      executable(suite + '-' + name, suite / name + '.c', name in ['attacker', 'extractor'] ? puf_portable : [],
        c_args: folders, link_with: support,
        dependencies: [cmocka, jansson, libcoldcell, sram_analysis]),
      suite: suite, timeout: 600,
      env: test_environment)
  endforeach
endforeach

executable('bench', 'bench/bench.c', 'bench/nrf52840dk.c', 'bench/process.c',
  'bench/faults.c', 'bench/growth.c', 'bench/lab.c', 'bench/sampler.c', 'bench/scale.c', 'bench/analysis.c',
  'bench/audit.c', 'bench/conditions.c', 'bench/or1200.c', 'bench/secure_element.c', 'bench/unicorn.c',
  c_args: folders, dependencies: [gsl, common])
executable('bare-unicorn', 'bench/bare_unicorn.c', dependencies: [common, unicorn])
executable('key-failures', 'bench/key_failures.c', 'support/key_trial.c',
  dependencies: [common, sram_analysis])
