lib_sources += files(
  'build.c',
  'device-record.c',
  'launch.c',
  'memory.c',
  'posted.c',
  'runner.c',
)
