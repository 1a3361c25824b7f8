foreach board, recipe : fault_boards
  custom_target(output: board + '-broken.elf', input: [files('../guests/broken.c'), recipe[1]],
    depend_files: nrf_inputs + or1200_inputs,
    command: [recipe[0], '@INPUT@', '-lgcc', '-o', '@OUTPUT@'], build_by_default: true)
endforeach
custom_target(output: 'slow-goal.elf', input: [files('../guests/slow_goal.c'), m3_support],
  depend_files: guest_inputs, command: [arm_gcc, m3_flags, '@INPUT@', '-lgcc', '-o', '@OUTPUT@'],
  build_by_default: true)

foreach name : ['trouble', 'earned']
  test('health-' + name,
    executable('health-' + name, name + '.c', 'broken.c', c_args: folders, link_with: support,
      dependencies: [cmocka, jansson, libcoldcell, sram_analysis]),
    suite: 'health', timeout: 600, env: test_environment)
endforeach
