lib_sources += files(
  'build-log.c',
  'build-options.c',
  'flat-text.c',
  'flatten.c',
  'macros.c',
  'source-file.c',
  'source.c',
  'source-text.c',
)
