or1k_gcc = find_program('or1k-elf-gcc')
newlib = run_command(files('build-newlib'), check: true).stdout().strip()

newlib_board = custom_target(output: 'libboard-coldcell.a', build_by_default: true,
  input: custom_target(output: 'newlib_board.o', input: 'newlib_board.S',
    command: [or1k_gcc, '-c', '@INPUT@', '-o', '@OUTPUT@']),
  command: [find_program('or1k-elf-ar'), 'rcsD', '@OUTPUT@', '@INPUT@'])
newlib_gcc = configure_file(input: 'gcc.in', output: 'gcc',
  configuration: {'NEWLIB': newlib, 'FOLDER': meson.current_build_dir()})

or1200_support = files('vectors.S', 'console.c', 'startup.c', 'support.c', '../print.c')
or1200_inputs = guest_inputs + files('or1200.h', 'or1200.ld', 'bench/bench.h')
or1200_flags = [
  '-std=c11', '-O2', '-g', '-ffreestanding', '-nostdlib', '-fno-tree-loop-distribute-patterns',
  '-Wall', '-Wextra', '-Wconversion', get_option('werror') ? '-Werror' : '-Wno-error',
  '-I', meson.project_source_root(), '-T', meson.current_source_dir() / 'or1200.ld',
  '-Wl,--no-warn-rwx-segments', get_option('guest_args'),
  '-DDEFENCES_LACKED=PUF_MIX_NOISE|PUF_CHECK_ENVIRONMENT|PUF_CHECK_REGULATOR|PUF_WATCH_SUPPLY',
]

# The linker script knows this object by its name.
or1200_puf = [custom_target(output: 'puf-key.o', input: '../puf/key.c', depend_files: or1200_inputs,
  command: [or1k_gcc, or1200_flags, '-c', '@INPUT@', '-o', '@OUTPUT@'])]
foreach source : puf_library
  or1200_puf += import('fs').name(source) == 'key.c' ? [] : source
endforeach

# guest/meson.build links them, so that they land beside the other boards'.
or1200_programs = {'victim': files('victim.c')}
foreach name, sources : demos
  or1200_programs += {name: [sources, or1200_puf]}
endforeach
foreach name : ['aes', 'basicmath', 'bignum', 'bitcount', 'crc', 'fft', 'patricia', 'quicksort', 'sha']
  or1200_programs += {'bench-' + name: files('bench/main.c', 'bench' / name + '.c') +
                                       (name == 'sha' ? files('../puf/sha256.c') : [])}
endforeach
