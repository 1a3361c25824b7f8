or1k_gcc = find_program('or1k-elf-gcc')
newlib = run_command(files('build-newlib'), check: true).stdout().strip()

newlib_board = custom_target(output: 'libboard-coldcell.a', build_by_default: true,
  input: custom_target(output: 'newlib_board.o', input: 'newlib_board.S',
    command: [or1k_gcc, '-c', '@INPUT@', '-o', '@OUTPUT@']),
  command: [find_program('or1k-elf-ar'), 'rcsD', '@OUTPUT@', '@INPUT@'])
newlib_gcc = configure_file(input: 'gcc.in', output: 'gcc',
  configuration: {'NEWLIB': newlib, 'FOLDER': meson.current_build_dir()})

or1200_sources = files('vectors.S', 'console.c', 'startup.c', 'support.c', '../print.c')
or1200_inputs = guest_inputs + files('or1200.h', 'or1200.ld', 'bench/bench.h')
or1200_flags = [
  guest_flags, '-T', meson.current_source_dir() / 'or1200.ld', '-Wl,--no-warn-rwx-segments',
  '-DDEFENCES_LACKED=PUF_MIX_NOISE|PUF_CHECK_ENVIRONMENT|PUF_CHECK_REGULATOR|PUF_WATCH_SUPPLY',
]

# guest/meson.build links them, so that they land beside the other boards'.
or1200_programs = {'victim': files('victim.c')}
foreach name : ['aes', 'basicmath', 'bignum', 'bitcount', 'crc', 'fft', 'patricia', 'quicksort', 'sha']
  or1200_programs += {'bench-' + name: files('bench/main.c', 'bench' / name + '.c') +
                                       (name == 'sha' ? files('../puf/sha256.c') : [])}
endforeach
