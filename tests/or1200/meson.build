custom_target(output: 'or1200-probe.elf', input: ['../guests/or1200_probe.c', or1200['support']],
  depend_files: or1200_inputs, command: [or1200['gcc'], link], kwargs: built)
foreach name, rounds : {'nothing': 0, 'quicksort': 60}
  custom_target(output: 'bench-@0@.elf'.format(name),
    input: [or1200_programs['bench-quicksort'], or1200['support']], depend_files: or1200_inputs,
    command: [or1200['gcc'], '-DROUNDS=@0@'.format(rounds), link], kwargs: built)
endforeach
