foreach name : ['course', 'grading', 'watching', 'window']
  test('lab-' + name,
    executable('lab-' + name, name + '.c', name == 'window' ? 'screen.c' : [], c_args: folders,
      link_with: support, dependencies: [cmocka, jansson, libcoldcell, sram_analysis]),
    suite: 'lab', timeout: 600, env: test_environment)
endforeach
