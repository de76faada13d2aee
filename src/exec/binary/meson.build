lib_sources += files(
  'binary.c',
  'load.c',
)
