lib_sources += files(
  'generator.c',
  'spelling.c',
  'value.c',
)
