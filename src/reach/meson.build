lib_sources += files(
  'evaluate.c',
  'footprint.c',
  'reach.c',
  'scene.c',
  'sum.c',
)
