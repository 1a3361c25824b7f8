# The first is the base of the others.
texts = ''
foreach name : ['blank', 'riot']
  yaml_text = import('fs').read('presets' / name + '.atecc')
  texts += '{"@0@", "@1@"}, '.format(name,
    yaml_text.replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n'))
endforeach

machine_sources += configure_file(input: 'presets/texts.c.in', output: 'presets.c',
  configuration: {'TEXTS': texts})
machine_sources += files('ciphers.c', 'command.c', 'crypto.c', 'digests.c', 'eeprom.c', 'explain.c',
  'fields.c', 'fitting.c', 'part.c', 'private_keys.c', 'provision.c', 'public_keys.c', 'rules.c', 'sha.c',
  'status.c', 'zones.c')
