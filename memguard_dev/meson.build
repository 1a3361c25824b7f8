memguard_library = static_library('memguard_dev', 'caches.c', 'cost.c', 'guard.c', 'lhash.c',
  'lhash_many.c', 'signer.c', include_directories: root, pic: true, dependencies: nettle)
