lib_sources += files(
  'overlaps.c',
  'process.c',
  'project.c',
  'summary.c',
  'values.c',
)
