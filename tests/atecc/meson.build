board_list = '-DBOARDS='
foreach board, recipe : atecc_boards
  board_list += '"@0@",'.format(board)
  foreach name, source : {'calls': 'atecc_calls.c', 'signing': 'bench_atecc.c'}
    custom_target(output: '@0@-@1@.elf'.format(board, name),
      input: [files('../guests' / source), recipe[1], atecc_driver, puf_library],
      depend_files: nrf_inputs + atecc_headers,
      command: [arm_gcc, recipe[0], leave_out_unused, '@INPUT@', '-lgcc', '-o', '@OUTPUT@'],
      build_by_default: true)
  endforeach
endforeach

# Those on `chip.c` need no CPU.
foreach name, sources : {
  'link': ['chip.c'], 'zones': ['chip.c'], 'symmetric': ['chip.c'], 'elliptic': ['chip.c'],
  'chaos': ['chip.c'], 'provisioning': ['chip.c'], 'driver': [], 'attacks': [],
}
  test('atecc-' + name,
    executable('atecc-' + name, name + '.c', sources, c_args: [folders, board_list], link_with: support,
      dependencies: [cmocka, jansson, libcoldcell, sram_analysis]),
    suite: 'atecc', timeout: 600, env: test_environment)
endforeach
