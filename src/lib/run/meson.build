lib_sources += files(
  'rivals.c',
  'runner.c',
  'memory.c',
  'launch.c',
  'build.c',
  'copy.c',
  'posted.c',
)
