lib_sources += files(
  'beside.c',
  'constants.c',
  'file.c',
  'load.c',
  'paths.c',
  'save.c',
  'steps.c',
)
