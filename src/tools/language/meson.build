lib_sources += files(
  'argument.c',
  'language.c',
)
