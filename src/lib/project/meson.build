lib_sources += files(
  'save.c',
  'steps.c',
  'paths.c',
  'load.c',
  'beside.c',
  'constants.c',
  'document.c',
)
