qemu_inputs = files('hooks.h', 'patches/series')
foreach name : import('fs').read('patches/series').split()
  qemu_inputs += files('patches' / name)
endforeach
qemu = run_command(files('build-qemu'), qemu_inputs, check: true).stdout().strip()

tcg_hosts = {'x86_64': 'i386', 'aarch64': 'aarch64'}
overlay_flags = [
  '-DNEED_CPU_H',
  '-DCONFIG_TARGET="arm-softmmu-config-target.h"',
  '-DCONFIG_DEVICES="arm-softmmu-config-devices.h"',
  '-fno-strict-aliasing',
]
# QEMU's headers are not ours to lint.
foreach folder : ['.', 'include', 'out', 'target/arm', 'tcg' / tcg_hosts[host_machine.cpu_family()]]
  overlay_flags += '-isystem' + qemu / folder
endforeach

qemu_needs = [dependency('pixman-1', include_type: 'system'), dependency('threads'),
              dependency('zlib'), compiler.find_library('fdt'), glib, libm]

qemu_arm_engine = declare_dependency(
  link_whole: static_library('qemu_arm_overlay', 'arm.c', 'arm_holes.c', 'arm_state.c', 'machine.c', 'runtime.c',
    c_args: overlay_flags, include_directories: root, dependencies: qemu_needs,
    override_options: ['c_std=gnu11']),
  link_args: ['-no-pie', qemu / 'qemu-arm.o'],
  dependencies: qemu_needs)
