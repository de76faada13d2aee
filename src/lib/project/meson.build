lib_sources += files(
  'save.c',
  'recipe.c',
  'paths.c',
  'load.c',
  'beside.c',
  'constants.c',
  'document.c',
)
