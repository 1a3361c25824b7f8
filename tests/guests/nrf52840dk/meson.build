nrf_test_guests = {}
foreach name, sources : {
  'probe': files('probe.c', 'probe_chaos.c', 'probe_cpu.c', 'probe_i2c.c'),
  'bench-boot': files('../bench_boot.c') + puf_library,
  'weak-confined': files('confined.c') + demos['weak'] + puf_library,
}
  nrf_test_guests += {name: custom_target(output: name + '.elf', input: [sources, nrf_support],
    depend_files: nrf_inputs + files('probe.h'),
    command: [arm_gcc, nrf_flags, '-Wl,--wrap=device_confine', '@INPUT@', '-lgcc', '-o', '@OUTPUT@'],
    build_by_default: true)}
endforeach

custom_target(output: 'probe.hex', input: nrf_test_guests['probe'], build_by_default: true,
  command: [objcopy, '-O', 'ihex', '@INPUT@', '@OUTPUT@'])
