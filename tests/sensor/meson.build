foreach name, sources : {'sequence': files('../../guest/sensor/sequence.c'), 'network': [], 'device': [],
                         'bridge': []}
  test('sensor-' + name,
    executable('sensor-' + name, name + '.c', sources, c_args: folders, link_with: support,
      dependencies: [cmocka, jansson, libcoldcell, sram_analysis]),
    suite: 'sensor', timeout: 600, env: test_environment)
endforeach
