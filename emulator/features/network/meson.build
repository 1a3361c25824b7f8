common_sources += files(
  'bridge.c',
  'coap.c',
  'feature.c',
  'functions.c',
  'network.c',
  'recording.c',
  'signed.c',
  'slipmux.c',
  'steps.c',
  'verifier.c',
)
