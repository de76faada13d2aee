lib_sources += files(
  'candidates.c',
  'form.c',
  'interior.c',
  'local.c',
  'recipe.c',
  'restrict.c',
  'steps.c',
  'walk.c',
  'ways.c',
)
