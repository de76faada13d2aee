lib_sources += files(
  'language.c',
)
