foreach board, recipe : fault_boards
  custom_target(output: board + '-faulted.elf', input: [files('../guests/faulted.c'), recipe[1]],
    depend_files: nrf_inputs + or1200_inputs,
    command: [recipe[0], '@INPUT@', '-lgcc', '-o', '@OUTPUT@'], build_by_default: true)
endforeach

foreach name : ['campaigns', 'equivalence', 'kinds']
  test('faults-' + name,
    executable('faults-' + name, name + '.c', 'faulted.c', c_args: folders, link_with: support,
      dependencies: [cmocka, jansson, libcoldcell, sram_analysis]),
    suite: 'faults', timeout: 600, env: test_environment)
endforeach
