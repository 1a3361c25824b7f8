foreach name : ['applications', 'containers', 'limits', 'schema', 'stored']
  test('formats-' + name,
    executable('formats-' + name, name + '.c', c_args: folders, link_with: support,
      dependencies: [cmocka, jansson, libcoldcell, sram_analysis]),
    suite: 'formats', timeout: 600, env: test_environment)
endforeach
