common_sources += files(
  'asset.c',
  'attack.c',
  'boot.c',
  'compile.c',
  'feature.c',
  'prepare.c',
  'steps.c',
  'target.c',
)
