fuzz_targets = declare_dependency(dependencies: report, link_with: static_library('fuzz_targets',
  'boards.c', 'devices.c', 'files.c', 'images.c', 'input.c', 'parts.c', 'scenarios.c', 'series.c',
  'settings.c', 'stored.c', 'usb.c', 'workers.c', '../../emulator/cli/sram_input.c', cli_common, gdb_sources,
  dependencies: report))

# `./dev fuzz` builds these, with clang.
foreach name : ['image', 'dump', 'scenario', 'expression', 'settings', 'state', 'results', 'gdb', 'atecc',
                'registers', 'parts', 'usb', 'fat', 'guest', 'board', 'files', 'series', 'can', 'replies', 'radio',
                'slaves']
  executable('fuzz-' + name, 'guided.c', c_args: '-DFUZZ_TARGET=fuzz_' + name,
    link_args: '-fsanitize=fuzzer', dependencies: fuzz_targets, build_by_default: false)
endforeach
