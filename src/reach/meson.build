lib_sources += files(
  'evaluate.c',
  'footprint.c',
  'proof.c',
  'reach.c',
  'scene.c',
  'sum.c',
)
