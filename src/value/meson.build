lib_sources += files(
  'generator.c',
  'literal.c',
  'picture-cache.c',
  'spelling.c',
  'value.c',
)
