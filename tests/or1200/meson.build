custom_target(output: 'or1200-probe.elf', input: [files('../guests/or1200_probe.c'), or1200_support],
  depend_files: or1200_inputs, build_by_default: true,
  command: [or1k_gcc, or1200_flags, '@INPUT@', '-lgcc', '-o', '@OUTPUT@'])
foreach name, rounds : {'nothing': 0, 'quicksort': 60}
  custom_target(output: 'bench-@0@.elf'.format(name),
    input: [or1200_programs['bench-quicksort'], or1200_support],
    depend_files: or1200_inputs, build_by_default: true,
    command: [or1k_gcc, or1200_flags, '-DROUNDS=@0@'.format(rounds), '@INPUT@', '-lgcc', '-o', '@OUTPUT@'])
endforeach

# The first two need no CPU.
foreach name : ['guard', 'devices', 'cpu', 'images', 'debugger', 'attacks']
  test('or1200-' + name,
    executable('or1200-' + name, name + '.c', c_args: folders, link_with: support,
      dependencies: [cmocka, jansson, libcoldcell, sram_analysis]),
    suite: 'or1200', timeout: 600, env: test_environment)
endforeach
