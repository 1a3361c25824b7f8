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

atecc_tests = {}
if has_psa
  atecc_tests += {'psa': []}
  foreach board, recipe : atecc_boards
    custom_target(output: board + '-psa-checks.elf',
      input: [files('../guests/psa_checks.c', '../guests/psa_rules.c', '../guests/psa_vectors.c'),
              psa_back_ends['all'], psa_objects[board]],
      depend_files: psa_headers + files('../guests/psa_checks.h'), build_by_default: true,
      command: [arm_gcc, recipe[0], leave_out_unused, '@INPUT@', '-lgcc', '-o', '@OUTPUT@'])
  endforeach
endif

# Those on `chip.c` need no CPU.
foreach name, sources : atecc_tests + {
  'link': ['chip.c'], 'zones': ['chip.c'], 'symmetric': ['chip.c'], 'elliptic': ['chip.c'],
  'chaos': ['chip.c'], 'provisioning': ['chip.c'], 'driver': [], 'attacks': [],
}
  test('atecc-' + name,
    executable('atecc-' + name, name + '.c', sources, c_args: [folders, board_list], link_with: support,
      dependencies: [cmocka, jansson, libcoldcell, sram_analysis]),
    suite: 'atecc', timeout: 600, env: test_environment)
endforeach
