shipped += {'install_dir': bundle / 'guest/storage'}

storage_inputs = nrf_inputs + files('settings.h', 'update.h', '../flash.h')

foreach board, recipe : {'m3': [m3_flags, m3_support], 'nrf52840dk': [nrf_flags, nrf_basics]}
  foreach name, store : {
    'naive': ['settings_naive.c', []],
    'hasty': ['settings_log.c', '-DSETTLES=false'],
    'sound': ['settings_log.c', []],
  }
    custom_target(output: '@0@-settings-@1@.elf'.format(board, name),
      input: ['settings_main.c', store[0], files('..' / board / 'flash.c'), recipe[1]],
      depend_files: storage_inputs, kwargs: shipped,
      command: [arm_gcc, recipe[0], store[1], leave_out_unused, '@INPUT@', '-lgcc', '-o', '@OUTPUT@'])
  endforeach
endforeach

in_running_slot = '-Wl,--section-start=.text=0x08010000'
foreach name, program : {
  'bootloader-naive': [['update_naive.c', 'update_slot.c'], []],
  'bootloader-sound': [['update_sound.c', 'update_slot.c'], []],
  'application-1': ['update_application.c', in_running_slot],
  'application-2': ['update_application.c', [in_running_slot, '-DVERSION="2"']],
}
  update_image = custom_target(output: 'm3-@0@.elf'.format(name),
    input: [program[0], 'update_journal.c', files('../m3/flash.c'), m3_support],
    depend_files: storage_inputs, kwargs: shipped,
    command: [arm_gcc, m3_flags, program[1], leave_out_unused, '@INPUT@', '-lgcc', '-o', '@OUTPUT@'])
endforeach
# The last of them, raw, so that it can lie in the download slot.
custom_target(output: 'm3-application-2.bin', input: update_image, kwargs: shipped,
  command: [find_program('arm-none-eabi-objcopy'), '-O', 'binary', '@INPUT@', '@OUTPUT@'])
