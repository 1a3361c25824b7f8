shipped += {'install_dir': bundle / 'guest/labs'}

safe = files('safe.c', 'picture.c', '../hex_input.c')
lab_programs = {
  'm3': [[], {
    'poster': files('poster.c', 'poster_m3.c', 'cells.c', 'picture.c'),
    'logger': files('logger.c', 'log_kept.c'),
    'logger-cleared': files('logger.c', 'log_cleared.c'),
    'safe-naive': safe + files('code_naive.c', 'cells.c'),
    'safe-cold-flag': safe + files('code_cold_flag.c', 'cells.c'),
    'safe-thermometer': safe + files('code_thermometer.c', 'cells.c'),
    'safe-library': safe + files('code_library.c') + gc_boards['m3']['puf'],
  }],
  'nrf52840dk': ['-DMAP_ROW_BYTES=256', {
    'poster': files('poster.c', 'poster_nrf52840dk.c', 'cells.c', 'picture.c'),
    'safe-open': safe + files('code_random.c'),
    'safe-sealed': safe + files('code_random.c', 'seal.c'),
  }],
}

foreach board, recipe : lab_programs
  foreach name, sources : recipe[1]
    custom_target(output: '@0@-@1@.elf'.format(board, name),
      input: [sources, gc_boards[board]['support'], gc_boards[board]['supply']],
      depend_files: nrf_inputs + files('cells.h', 'logger.h', 'picture.h', 'poster.h', 'safe.h'),
      command: [gc_boards[board]['gcc'], recipe[0], link], kwargs: shipped)
  endforeach
endforeach

# The weak device, made more reliable.
foreach name : ['', '-enrol']
  custom_target(output: 'm3-repetitive@0@.elf'.format(name), depend_files: guest_inputs,
    input: [demos['weak' + name], m3['support'], m3['supply'], m3['puf']], kwargs: shipped,
    command: [m3['gcc'], '-DOFFSET_BYTES=9', '-DREPETITIONS=13', link])
endforeach
