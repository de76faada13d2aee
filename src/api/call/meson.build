lib_sources += files(
  'arguments.c',
  'call.c',
  'planning.c',
  'program.c',
  'resident.c',
  'run.c',
  'stream.c',
)
