probe = files('probe.c', 'probe_chaos.c', 'probe_cpu.c', 'probe_devices.c', 'probe_nor.c',
              'probe_trouble.c')

# Name: sources, and flags of its own.
test_guest_recipes = {
  'probe': [probe + m3['support'], []],
  'probe-m4': [probe + m3_sources, ['-mcpu=cortex-m4']],
  'probe-large-ram': [probe + m3['support'], ['-Wl,--defsym=ram_size=0x18000']],
  'panel': [files('panel.c', '../../guest/m3/i2c.c', '../../guest/runtime.c') + m3['support'], []],
  'clock': [files('clock.c', '../../guest/m3/i2c.c', '../../guest/runtime.c') + m3['support'], []],
  'rtt': [files('rtt.c') + m3_sources, ['-ffunction-sections', '-Wl,--gc-sections']],
  'slave': [files('slave.c') + m3_sources, ['-ffunction-sections', '-Wl,--gc-sections']],
  'bench-boot': [files('bench_boot.c') + m3['puf'] + m3['support'], []],
}
foreach work : ['nothing', 'hash', 'sort', 'poll', 'sleep']
  test_guest_recipes += {'bench-' + work: [files('bench_work.c') + m3['puf'] + m3['support'],
                                           ['-DWORK=work_' + work, '-Wl,--defsym=ram_size=0x2000']]}
endforeach

foreach work, ticks : {'delay': 30000, 'idle': 30000, 'switches': 2000, 'pins': 500, 'almost_waiting': 80}
  test_guest_recipes += {'bench-' + work: [files('everyday.c') + m3['support'], [
    '-DWORK=work_' + work, '-DTICKS=@0@'.format(ticks), '-DCYCLES_PER_TICK=60000', '-ffunction-sections',
    '-fdata-sections', '-Wl,--gc-sections', work == 'almost_waiting' ? [] : '-Wl,--defsym=ram_size=0x2000']]}
endforeach


test_guest_recipes += {'layered': [files('layered.c') + m3['flash'] + m3['support'], []]}
foreach kernel, flags : {'freertos': '-DKERNEL=FREERTOS', 'riot': '-DKERNEL=RIOT',
                         'zephyr': '-DKERNEL=ZEPHYR', 'unlisted': ['-DKERNEL=ZEPHYR', '-DWITHOUT_LIST']}
  test_guest_recipes += {'threads-' + kernel: [files('threads.c') + m3['support'], flags]}
endforeach

test_guests = {}
foreach name, recipe : test_guest_recipes
  test_guests += {name: custom_target(output: name + '.elf', input: recipe[0],
    depend_files: guest_inputs + files('common.h', 'probe.h', 'random.h'),
    command: [m3['gcc'], recipe[1], link], kwargs: built)}
endforeach

# The same program in every format, as binutils writes them.
foreach name, flags : {
  'probe.hex': ['-O', 'ihex'],
  'probe.srec': ['-O', 'srec'],
  'probe.bin': ['-O', 'binary'],
  'probe-stripped.elf': ['--strip-all'],
  'probe-at-0.elf': ['--change-addresses', '-0x08000000'],
}
  custom_target(output: name, input: test_guests['probe'],
    command: [objcopy, flags, '@INPUT@', '@OUTPUT@'], kwargs: built)
endforeach

# At 0 too, but with nothing to show that it is for an F103.
custom_target(output: 'foreign.elf', input: test_guests['rtt'], kwargs: built,
  command: [objcopy, '--change-addresses', '-0x08000000', '@INPUT@', '@OUTPUT@'])

subdir('nrf52840dk')
subdir('radio')
subdir('usb')

foreach name, flags : {'odd': [], 'marked': '-DMARKS_CELLS=1'}
  custom_target(output: 'token-@0@.elf'.format(name), kwargs: built,
    input: ['bind_odd.c', token, '../../guest/labs/check_key.c', gc_boards['m3']['support']],
    depend_files: guest_inputs + files('../../guest/labs/token.h'), command: [gc_boards['m3']['gcc'], flags, link])
endforeach
