shipped += {'install_dir': bundle / 'guest/labs'}

safe = files('safe.c', 'picture.c', '../hex_input.c')
lab_programs = {
  'm3': [m3_flags, m3_support + files('../m3/supply.c'), {
    'poster': files('poster.c', 'poster_m3.c', 'cells.c', 'picture.c'),
    'logger': files('logger.c', 'log_kept.c'),
    'logger-cleared': files('logger.c', 'log_cleared.c'),
    'safe-naive': safe + files('code_naive.c', 'cells.c'),
    'safe-cold-flag': safe + files('code_cold_flag.c', 'cells.c'),
    'safe-thermometer': safe + files('code_thermometer.c', 'cells.c'),
    'safe-library': safe + files('code_library.c') + puf_library,
  }],
  'nrf52840dk': [[nrf_flags, '-DMAP_ROW_BYTES=256'], nrf_support, {
    'poster': files('poster.c', 'poster_nrf52840dk.c', 'cells.c', 'picture.c'),
    'safe-open': safe + files('code_random.c'),
    'safe-sealed': safe + files('code_random.c', 'seal.c'),
  }],
}

foreach board, recipe : lab_programs
  foreach name, sources : recipe[2]
    custom_target(output: '@0@-@1@.elf'.format(board, name), input: [sources, recipe[1]],
      depend_files: nrf_inputs + files('cells.h', 'logger.h', 'picture.h', 'poster.h', 'safe.h'),
      command: [arm_gcc, recipe[0], leave_out_unused, '@INPUT@', '-lgcc', '-o', '@OUTPUT@'],
      kwargs: shipped)
  endforeach
endforeach

# The weak device, made more reliable.
foreach name : ['', '-enrol']
  custom_target(output: 'm3-repetitive@0@.elf'.format(name), depend_files: guest_inputs,
    input: [demos['weak' + name], m3_support, '../m3/supply.c', puf_library], kwargs: shipped,
    command: [arm_gcc, m3_flags, '-DOFFSET_BYTES=9', '-DREPETITIONS=13',
              '@INPUT@', '-lgcc', '-o', '@OUTPUT@'])
endforeach
