lib_sources += files(
  'runner.c',
  'memory.c',
  'launch.c',
  'build.c',
  'copy.c',
  'posted.c',
)
