lib_sources += files(
  'analyzer.c',
  'build-log.c',
  'build-options.c',
  'conditions.c',
  'flatten.c',
  'macros.c',
  'source-file.c',
  'source.c',
)
