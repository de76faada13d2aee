lib_sources += files(
  'analyzer.c',
  'build-log.c',
  'build-options.c',
  'flat-text.c',
  'flatten.c',
  'macros.c',
  'source-file.c',
  'source-text.c',
  'source.c',
)
