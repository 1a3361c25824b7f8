common_sources += files(
  'asset.c',
  'attack.c',
  'boot.c',
  'feature.c',
  'prepare.c',
  'steps.c',
  'subject.c',
  'target.c',
)
