lib_sources += files(
  'band-file.c',
  'bind.c',
  'change.c',
  'cut.c',
  'declaration.c',
  'empty.c',
  'planner.c',
  'schedule.c',
  'scope.c',
  'task.c',
  'variable.c',
  'windows.c',
)
