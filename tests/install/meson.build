# What is installed is not sanitized.
if get_option('b_sanitize') == 'none' and find_program('dpkg-deb', required: false).found()
  test('install', executable('install-package', 'package.c', c_args: folders, link_with: support,
      dependencies: [cmocka, jansson, libcoldcell, sram_analysis]),
    suite: 'install', timeout: 1200, priority: 10, env: test_environment)
endif
