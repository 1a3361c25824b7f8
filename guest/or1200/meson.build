or1k_gcc = find_program('or1k-elf-gcc')
newlib = run_command(files('build-newlib'), check: true).stdout().strip()

newlib_board = custom_target(output: 'libboard-coldcell.a', build_by_default: true,
  input: custom_target(output: 'newlib_board.o', input: 'newlib_board.S',
    command: [or1k_gcc, '-c', '@INPUT@', '-o', '@OUTPUT@']),
  command: [find_program('or1k-elf-ar'), 'rcsD', '@OUTPUT@', '@INPUT@'])
newlib_gcc = configure_file(input: 'gcc.in', output: 'gcc',
  configuration: {'NEWLIB': newlib, 'FOLDER': meson.current_build_dir()})
