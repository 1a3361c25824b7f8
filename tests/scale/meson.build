foreach name : ['merge', 'resume']
  test('scale-' + name,
    executable('scale-' + name, name + '.c', c_args: folders, link_with: support,
      dependencies: [cmocka, jansson, libcoldcell, sram_analysis]),
    suite: 'scale', timeout: 600, env: test_environment)
endforeach
