foreach name : ['audit', 'board', 'chaos', 'flash', 'pins', 'power', 'sensing', 'serial', 'svd',
                'timers']
  test(name,
    executable('nrf52840dk-' + name, name + '.c', c_args: folders, link_with: support,
      dependencies: [cmocka, jansson, libcoldcell, sram_analysis]),
    suite: 'nrf52840dk', timeout: 600, env: test_environment)
endforeach
