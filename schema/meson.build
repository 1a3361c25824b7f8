foreach name : ['scenario', 'target']
  custom_target(output: name + '.json', input: 'write_schema.py', capture: true,
    command: [find_program('python3'), '-B', '@INPUT@', name], depend_files: ['shapes.py', 'steps.py'],
    install: true, install_dir: bundle / 'schema')
endforeach
