nrf_test_guests = {}
foreach name, sources : {
  'probe': files('probe.c', 'probe_chaos.c', 'probe_cpu.c', 'probe_i2c.c'),
  'crypto': files('crypto.c', '../../../guest/cryptocell/p256.c', '../../../guest/runtime.c'),
  'bench-boot': files('../bench_boot.c') + nrf['puf'],
  'weak-confined': files('confined.c') + demos['weak'] + nrf['puf'],
}
  nrf_test_guests += {name: custom_target(output: name + '.elf', input: [sources, nrf['support']],
    depend_files: nrf_inputs + files('probe.h', '../random.h'),
    command: [nrf['gcc'], '-Wl,--wrap=device_confine', link], kwargs: built)}
endforeach

custom_target(output: 'probe.hex', input: nrf_test_guests['probe'], kwargs: built,
  command: [objcopy, '-O', 'ihex', '@INPUT@', '@OUTPUT@'])
