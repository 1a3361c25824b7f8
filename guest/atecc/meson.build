shipped += {'install_dir': bundle / 'guest/atecc'}

atecc_driver = files('commands.c', 'link.c', 'protected.c', '../hex_input.c', '../runtime.c')
atecc_headers = files('atecc.h', 'modes.h', 'protected.h', '../bytes.h', '../hex_input.h', '../i2c.h',
                      '../libc/string.h')

# The boards that take a secure element: their flags, and the sources that every such guest needs.
atecc_boards = {
  'm3': [m3_flags, m3_support + files('../m3/i2c.c')],
  'nrf52840dk': [nrf_flags, nrf_support + files('../nrf52840dk/i2c.c')],
}
leave_out_unused = ['-ffunction-sections', '-fdata-sections', '-Wl,--gc-sections']

foreach board, recipe : atecc_boards
  foreach build : ['trusting', 'paired']
    custom_target(output: '@0@-lock-@1@.elf'.format(board, build),
      input: [files('../demos/lock.c', '../demos/lock_@0@.c'.format(build)), recipe[1], atecc_driver,
              puf_library],
      depend_files: nrf_inputs + atecc_headers + files('../demos/lock.h'),
      command: [arm_gcc, recipe[0], leave_out_unused, '@INPUT@', '-lgcc', '-o', '@OUTPUT@'],
      kwargs: shipped)
  endforeach
endforeach
