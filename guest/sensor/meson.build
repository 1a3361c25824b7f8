shipped += {'install_dir': bundle / 'guest/sensor'}

sensor_sources = files('coap.c', 'key.c', 'main.c', 'sequence.c', 'text.c')
sensor_headers = files('coap.h', 'sensor.h', 'sequence.h', 'text.h', '../flash.h', '../serial.h')

foreach board, recipe : has_psa ? atecc_boards : {}
  foreach name, parts : {
    'sensor': [files('sound.c'), psa_back_ends['software']],
    'sensor-weak': [files('weak.c'), psa_back_ends['software']],
    'sensor-atecc': [files('atecc.c'), psa_back_ends['atecc']],
  }
    custom_target(output: '@0@-@1@.elf'.format(board, name),
      input: [sensor_sources, parts, recipe['flash'], recipe['serial'], psa_objects[board]],
      depend_files: psa_headers + sensor_headers, kwargs: shipped,
      command: [recipe['gcc'], link])
  endforeach
endforeach
