# Each name is a file in that folder, and becomes the program FOLDER-NAME.
programs = {
  'atecc': ['attacks', 'chaos', 'driver', 'elliptic', 'link', 'provisioning', 'symmetric', 'zones']
           + (has_psa ? ['psa'] : []),
  'audit': ['blind_corpora', 'designs', 'first_corpus', 'hardened', 'targets', 'verdicts'],
  'board': ['assumptions', 'bad_input', 'board_files', 'console', 'determinism', 'gdb', 'init', 'library', 'measuring',
            'mitigations', 'paper',
            'plots', 'ports', 'progress', 'puf', 'real_dumps', 'recording', 'run', 'runners', 'scenarios', 'sram_commands', 'state',
            'weakness_audit', 'weaknesses', 'wear'],
  'engines': ['agreement', 'checks', 'hot_code', 'traces'],
  'faults': ['campaigns', 'equivalence', 'explained', 'goals', 'kinds'],
  'formats': ['applications', 'containers', 'limits', 'schema', 'stored'],
  'fuzz': ['seeded'],
  'health': ['earned', 'trouble'],
  'hifive1b': ['cpu', 'devices', 'tools'],
  'install': find_program('dpkg-deb', required: false).found() ? ['archive', 'package', 'requirements'] : [],
  'lab': ['course', 'grading', 'watching', 'window'],
  'nrf52840dk': ['audit', 'board', 'chaos', 'crypto', 'cryptocell', 'flash', 'link_layer', 'pins', 'pka',
                 'power', 'sensing', 'serial', 'svd', 'timers'],
  'or1200': ['attacks', 'checks', 'cpu', 'debugger', 'devices', 'guard', 'images'],
  'parts': ['card', 'panel', 'sensors', 'steps', 'storage'],
  'python': ['package'],
  'radio': ['boards', 'library', 'nrf52840', 'script'],
  'scale': ['examples', 'inputs', 'merge', 'outputs', 'resume', 'weak_cells'],
  'sensor': has_psa ? ['bridge', 'device', 'network', 'sequence'] : [],
  'unit': ['adc', 'aging', 'analysis', 'attacker', 'boards', 'chaos', 'dma', 'dumps', 'expressions', 'extractor',
           'flash', 'folded_rows', 'i2c', 'images', 'lazy_sram', 'nor', 'pads', 'peripherals', 'pin_shortcuts', 'power', 'profiles', 'radio', 'retention',
           'sram', 'supervisors', 'svd', 'text', 'thumb', 'timers', 'transcript', 'usart'],
  'usb': ['can', 'controllers', 'descriptors', 'fat', 'host', 'updates'],
}

# The slow programs, longest first. They start first, and `./dev check` leaves them out.
slow = [
  'audit-blind_corpora', 'audit-first_corpus', 'audit-hardened', 'audit-verdicts', 'audit-designs', 'audit-targets',
  'install-package', 'engines-agreement', 'health-trouble', 'faults-equivalence', 'nrf52840dk-board',
  'atecc-psa', 'sensor-bridge', 'scale-outputs', 'faults-kinds', 'or1200-attacks', 'board-sram_commands',
  'atecc-chaos', 'lab-course', 'faults-campaigns', 'board-mitigations', 'board-determinism', 'sensor-device',
  'python-package', 'install-archive',
]

# The sanitizers find nothing new in these. Their time goes into code that QEMU generates, into
# statistics or into other programs, and quicker tests reach the same host code.
not_sanitized = [
  'audit-verdicts', 'audit-designs', 'audit-first_corpus', 'audit-hardened', 'audit-blind_corpora',
  'atecc-attacks', 'atecc-psa', 'board-determinism', 'board-mitigations', 'board-paper', 'board-puf',
  'board-real_dumps', 'board-wear', 'engines-agreement', 'faults-equivalence', 'formats-schema',
  'install-archive', 'install-requirements',
  'install-package', 'lab-course', 'nrf52840dk-audit', 'or1200-attacks', 'scale-examples', 'sensor-device',
  'python-package',
]
is_sanitized = get_option('b_sanitize') != 'none'

# Guests land in the build folder of the tests that run them.
subdir('guests')
custom_target(output: 'audited.elf', input: ['guests/audited.c', m3['support'], puf_portable],
  depend_files: guest_inputs, command: [m3['gcc'], link], kwargs: built)
foreach build, flag : {'enrol': '-DENROLS', 'enrol-1': ['-DENROLS', '-DFLAW=1'], '0': [], '2': '-DFLAW=2', '3': '-DFLAW=3'}
  custom_target(output: 'keyed-@0@.elf'.format(build), input: ['guests/keyed.c', m3['support'], puf_portable],
    depend_files: guest_inputs, command: [m3['gcc'], flag, link], kwargs: built)
endforeach
foreach folder : ['atecc', 'engines', 'faults', 'fuzz', 'health', 'hifive1b', 'or1200', 'scale']
  subdir(folder)
endforeach

cmocka = dependency('cmocka', include_type: 'system')
folders = ['-DBUILD_FOLDER="@0@"'.format(meson.project_build_root()),
           '-DSOURCE_FOLDER="@0@"'.format(meson.project_source_root())]
board_list = '-DBOARDS="@0@",'.format('","'.join(atecc_boards.keys()))

support = static_library('test_support', 'support/bare_board.c', 'support/bare_nrf.c', 'support/cells.c',
  'support/key_trial.c', 'support/program.c', 'support/server.c', 'support/targets.c', 'support/testing.c',
  'atecc/chip.c', 'audit/corpus.c', 'engines/marked_lines.c', 'faults/faulted.c', 'health/broken.c', 'lab/screen.c',
  'parts/bench.c', '../guest/sensor/sequence.c', puf_portable,
  c_args: folders, dependencies: [cmocka, common_needs, sram_analysis])

# A shared library, so that a change to the emulator links one file and not every test program.
internals = declare_dependency(dependencies: common_needs, link_with: shared_library('internals',
  link_whole: coldcell_library, link_args: '-Wl,-Bsymbolic-functions', dependencies: [common_needs, gsl]))

test_environment = {
  'G_DEBUG': 'fatal-criticals', 'G_SLICE': 'always-malloc',
  'LSAN_OPTIONS': 'print_suppressions=0:suppressions="@0@"'.format(
    meson.current_source_dir() / 'support/leaks.supp'),
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
}

priorities = {}
foreach program : slow
  priorities += {program: slow.length() - priorities.keys().length()}
endforeach

foreach folder, names : programs
  foreach name : names
    program = folder + '-' + name
    if not (is_sanitized and program in not_sanitized)
      test(program,
        executable(program, folder / name + '.c', c_args: [folders, board_list], link_with: support,
          dependencies: [cmocka, sram_analysis, folder == 'fuzz' ? fuzz_targets : internals]),
        suite: program in slow ? 'slow' : 'quick', priority: priorities.get(program, 0), timeout: 1200,
        env: test_environment)
    endif
  endforeach
endforeach

executable('bench', 'bench/analysis.c', 'bench/audit.c', 'bench/bench.c', 'bench/boards.c',
  'bench/conditions.c', 'bench/cryptocell.c', 'bench/everyday.c', 'bench/faults.c', 'bench/growth.c',
  'bench/hifive1b.c', 'bench/instrumentation.c', 'bench/lab.c', 'bench/m3.c', 'bench/nrf52840dk.c',
  'bench/or1200.c', 'bench/parts.c', 'bench/process.c', 'bench/python.c', 'bench/radio.c', 'bench/renode.c',
  'bench/sampler.c', 'bench/scale.c', 'bench/secure_element.c', 'bench/usb.c',
  c_args: folders, dependencies: [gsl, libcoldcell], build_by_default: not is_sanitized)
executable('key-failures', 'bench/key_failures.c', 'support/key_trial.c',
  dependencies: [common, sram_analysis], build_by_default: not is_sanitized)
