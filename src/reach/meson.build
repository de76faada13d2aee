lib_sources += files(
  'evaluate.c',
  'footprint.c',
  'pointers.c',
  'reach.c',
  'reached.c',
  'scene.c',
  'sum.c',
  'writer.c',
)
