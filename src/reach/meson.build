lib_sources += files(
  'evaluate.c',
  'footprint.c',
  'reach.c',
  'reached.c',
  'scene.c',
  'sum.c',
  'writer.c',
)
