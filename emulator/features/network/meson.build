common_sources += files(
  'bridge.c',
  'coap.c',
  'exchange.c',
  'feature.c',
  'functions.c',
  'network.c',
  'signed.c',
  'slipmux.c',
  'steps.c',
  'verifier.c',
)
