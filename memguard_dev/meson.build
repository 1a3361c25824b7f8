memguard_needs = [dependency('nettle', include_type: 'system'), dependency('threads')]
memguard_library = static_library('memguard_dev', 'caches.c', 'cost.c', 'guard.c', 'lhash.c',
  include_directories: root, dependencies: memguard_needs)
