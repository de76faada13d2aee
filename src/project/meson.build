lib_sources += files(
  'constants.c',
  'file.c',
  'load.c',
  'save.c',
  'steps.c',
)
