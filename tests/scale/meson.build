custom_target(output: 'weak-reader.elf',
  input: [files('../guests/weak_reader.c', '../../guest/nrf52840dk/flash.c'), nrf_support],
  depend_files: nrf_inputs, command: [arm_gcc, nrf_flags, '@INPUT@', '-lgcc', '-o', '@OUTPUT@'],
  build_by_default: true)

foreach name : ['examples', 'inputs', 'merge', 'outputs', 'resume', 'weak_cells']
  test('scale-' + name,
    executable('scale-' + name, name + '.c', c_args: folders, link_with: support,
      dependencies: [cmocka, jansson, libcoldcell, sram_analysis]),
    suite: 'scale', timeout: 600, env: test_environment)
endforeach
