qemu_inputs = files('hooks.h', 'patches/series')
foreach name : import('fs').read('patches/series').split()
  qemu_inputs += files('patches' / name)
endforeach
qemu_folders = {}
foreach line : run_command(files('build-qemu'), qemu_inputs, check: true).stdout().strip().split('\n')
  name = line.split(' ')[0]
  qemu_folders += {name: line.replace(name + ' /', '/')}
endforeach

tcg_hosts = {'x86_64': 'i386', 'aarch64': 'aarch64'}
qemu_needs = [dependency('pixman-1', include_type: 'system'), dependency('threads'),
              dependency('zlib'), compiler.find_library('fdt'), glib, libm]

# The overlay's own versions of these, where it has them, take the place of QEMU's. Those that it
# wraps it calls by a second name.
wrapped = ['address_space_ldl', 'address_space_stl_le', 'tcg_gen_code', 'tlb_flush_page',
           'translator_loop']
replaced = ['cpu_reset_interrupt', 'helper_le_ldul_mmu', 'helper_le_stl_mmu', 'helper_lookup_tb_ptr',
            'tlb_flush', 'tlb_reset_dirty']
second_names = []
weakened = []
foreach name : wrapped
  second_names += '--defsym=qemus_@0@=@0@'.format(name)
endforeach
foreach name : wrapped + replaced
  weakened += ['-W', name]
endforeach

# QEMU's name for it: its folder there, and our files.
qemu_targets = {
  'arm': ['arm', files('arm/arm.c', 'arm/exceptions.c', 'arm/fpu.c', 'arm/helpers.c', 'arm/holes.c',
                       'arm/listening.c', 'arm/mpu.c', 'arm/state.c', 'arm/tlb.c', 'arm/waiting.c',
                       'arm/watched.c', 'arm/weak.c', 'regions/build.c', 'regions/counting.c',
                       'regions/effect.c', 'regions/exits.c', 'regions/graph.c', 'regions/helpers.c',
                       'regions/pages.c', 'regions/profile.c', 'regions/regions.c', 'regions/runtime.c',
                       'regions/transfers.c', 'regions/values.c', 'regions/windows.c')],
  'or1k': ['openrisc', files('or1k/or1k.c', 'or1k/memory.c', 'or1k/sprs.c', 'or1k/translate.c')],
  'riscv32': ['riscv', files('riscv/riscv.c', 'riscv/interpret.c', 'riscv/memory.c', 'riscv/translate.c')],
}
foreach name, target : qemu_targets
  qemu = qemu_folders[name]
  named_object = custom_target(input: qemu / 'qemu.o', output: 'qemu-@0@-named.o'.format(name),
    command: [find_program('ld'), '-r', second_names, '@INPUT@', '-o', '@OUTPUT@'])
  qemu_object = custom_target(input: named_object, output: 'qemu-@0@.o'.format(name),
    command: [find_program('objcopy'), weakened, '@INPUT@', '@OUTPUT@'])
  overlay_flags = [
    '-DNEED_CPU_H',
    '-DCONFIG_TARGET="@0@-softmmu-config-target.h"'.format(name),
    '-DCONFIG_DEVICES="@0@-softmmu-config-devices.h"'.format(name),
    '-fno-strict-aliasing',
  ]
  # QEMU's headers are not ours to lint.
  foreach folder : ['.', 'include', 'out', 'target' / target[0],
                    'tcg' / tcg_hosts[host_machine.cpu_family()]]
    overlay_flags += '-isystem' + qemu / folder
  endforeach

  set_variable('qemu_@0@_engine'.format(name), declare_dependency(
    link_whole: static_library('qemu_@0@_overlay'.format(name), target[1],
      'instrument.c', 'listening.c', 'machine.c', 'runtime.c',
      c_args: overlay_flags, include_directories: root, dependencies: qemu_needs,
      override_options: ['c_std=gnu11']),
    sources: qemu_object,
    link_args: '-no-pie',
    dependencies: qemu_needs))
endforeach
