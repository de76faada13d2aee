lib_sources += files(
  'candidates.c',
  'form.c',
  'interior.c',
  'local.c',
  'recipe.c',
  'restrict.c',
  'steps.c',
  'traversal.c',
  'ways.c',
)
