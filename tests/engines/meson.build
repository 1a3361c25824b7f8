foreach name, engine : {'qemu': qemu_arm_engine, 'unicorn': unicorn_engine}
  executable('random-runs-' + name, 'random_runs.c', 'random_code.c', 'random_listener.c',
    dependencies: [common, engine], build_by_default: not is_sanitized)
endforeach
executable('footprints', 'footprints.c', dependencies: [common, qemu_arm_engine],
  build_by_default: not is_sanitized)

# Name: source, support and flags.
foreach name, recipe : {
  'planted-m3': ['planted.c', m3['support'], m3_flags],
  'planted-m3-plain': ['planted.c', m3_sources, [m3_flags, '-O0']],
  'planted-m3-small': ['planted.c', m3_sources, [m3_flags, '-Os']],
  'planted-nrf52840dk': ['planted.c', nrf['support'], nrf_flags],
  'hot-giant': ['hot_giant.c', nrf['support'], nrf_flags],
  'hot-loops': ['hot_loops.c', nrf['support'], nrf_flags],
  'hot-waits': ['hot_waits.c', nrf['support'], nrf_flags],
  'first-use': ['first_use.c', m3['support'], m3_flags],
  'covered': ['covered.c', m3_sources, [m3_flags, '-O0', '-ffunction-sections', '-Wl,--gc-sections']],
  'leaky': ['leaky.c', m3_sources + puf_portable, [m3_flags, '-ffixed-r9']],
}
  custom_target(output: name + '.elf', input: ['../guests' / recipe[0], recipe[1]],
    depend_files: nrf_inputs, command: [arm_gcc, recipe[2], link], kwargs: built)
endforeach
