lib_sources += files(
  'file.c',
  'load.c',
  'save.c',
  'steps.c',
)
