shipped += {'install_dir': bundle / 'guest/atecc'}

atecc_headers = files('atecc.h', 'modes.h', 'protected.h', '../bytes.h', '../hex_input.h', '../i2c.h',
                      '../libc/string.h')

# The boards that take a secure element.
atecc_boards = {'m3': gc_boards['m3'], 'nrf52840dk': gc_boards['nrf52840dk']}

foreach board, recipe : atecc_boards
  foreach build : ['trusting', 'paired']
    custom_target(output: '@0@-lock-@1@.elf'.format(board, build),
      input: [files('../demos/lock.c', '../demos/lock_@0@.c'.format(build)), recipe['support'],
              recipe['atecc'], recipe['puf']],
      depend_files: nrf_inputs + atecc_headers + files('../demos/lock.h'),
      command: [recipe['gcc'], link], kwargs: shipped)
  endforeach
endforeach
