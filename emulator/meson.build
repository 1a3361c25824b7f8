common_sources = []
worker_sources = []
client_sources = []
report_sources = []
gdb_sources = []

# In the order of the layers.
subdir('util')
subdir('result')
subdir('hw')
subdir('usb')
subdir('image')
subdir('cpu')
subdir('sim')
subdir('puf')
subdir('scenario')
subdir('features')
subdir('experiments')
subdir('medium')
subdir('steps')
subdir('protocol')
subdir('worker')
subdir('client')
subdir('report')
subdir('coverage')
subdir('audit')
subdir('gdb')
subdir('cli')

# What workers and clients share. It links neither an engine (GPL-2.0-only) nor GSL (GPL-3.0).
common_needs = [capstone, coap, glib, iberty, jansson, libdw, libelf, libm, minizip, nettle, pcre2, png, yaml, zlib]
common_library = static_library('common', common_sources, machine_sources, pic: true,
  include_directories: root, link_whole: [memguard_library, sram_library], dependencies: common_needs)
common = declare_dependency(link_with: common_library, include_directories: root,
  dependencies: common_needs)

# All that the shared library holds. Our own programs link this, as they use more than coldcell.h.
coldcell_library = static_library('client', client_sources, pic: true,
  c_args: ['-DCOLDCELL_VERSION="@0@"'.format(meson.project_version())],
  include_directories: root, link_whole: common_library, dependencies: [common_needs, gsl])
libcoldcell = declare_dependency(link_with: coldcell_library,
  include_directories: root, dependencies: [common_needs, gsl])

report_needs = [libcoldcell, cairo, capstone, jansson, plplot, sram_analysis]
report = declare_dependency(
  link_with: static_library('report', report_sources, dependencies: report_needs),
  dependencies: report_needs)

subdir('lab')
subdir('engine/qemu')
subdir('engine/unicorn')
