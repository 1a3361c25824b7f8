shipped += {'install_dir': bundle / 'guest/signature'}

# For each board: its compiler with flags, and the sources that every guest needs.
fault_boards = {
  'm3': [[arm_gcc, m3_flags], m3_support],
  'nrf52840dk': [[arm_gcc, nrf_flags], nrf_support],
  'or1200': [[or1k_gcc, or1200_flags], or1200_support],
}
foreach board, recipe : fault_boards
  foreach build : ['naive', 'sound']
    custom_target(output: '@0@-signature-@1@.elf'.format(board, build),
      input: [files('main.c', 'rsa.c', build + '.c', '../puf/sha256.c'), recipe[1]],
      depend_files: nrf_inputs + or1200_inputs + files('signature.h'),
      command: [recipe[0], '@INPUT@', '-lgcc', '-o', '@OUTPUT@'], kwargs: shipped)
  endforeach
endforeach
