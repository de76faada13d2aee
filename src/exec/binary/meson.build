lib_sources += files(
  'binary.c',
)
