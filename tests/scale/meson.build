custom_target(output: 'weak-reader.elf', input: ['../guests/weak_reader.c', nrf['flash'], nrf['support']],
  depend_files: nrf_inputs, command: [nrf['gcc'], link], kwargs: built)
