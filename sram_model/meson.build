# Fused multiply-adds would change the cells; the other two flags only let loops vectorise.
exact_float = ['-ffp-contract=off', '-fno-math-errno', '-fno-trapping-math']

sampler_paths = {'plain': ['-DVECTOR_BYTES=16']}
if host_machine.cpu_family() == 'x86_64'
  # Sanitizers stop vectorising, so they check a kernel on its plain path alone.
  sampler_paths += {
    'avx2': ['-DVECTOR_BYTES=32', '-mavx2', '-fno-sanitize=all'],
    'avx512': ['-DVECTOR_BYTES=64', '-mavx512f', '-mprefer-vector-width=512', '-fno-sanitize=all'],
  }
endif

kernels = []
foreach name, flags : sampler_paths
  kernels += static_library('sram_kernel_' + name, 'kernel.c',
    c_args: exact_float + flags + ['-DKERNEL_NAME=' + name],
    include_directories: root, override_options: ['optimization=3'], pic: true)
endforeach

subdir('profiles')

sram_library = static_library('sram_model', 'allocate.c', 'bank.c', 'cells.c', 'retention.c',
  'sampler.c', 'wear.c', profile_texts,
  c_args: exact_float, include_directories: root, link_whole: kernels, pic: true)

subdir('analysis')
