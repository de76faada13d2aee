lib_sources += files(
  'build.c',
  'builder.c',
  'copy.c',
  'device-record.c',
  'launch.c',
  'memory.c',
  'posted.c',
  'runner.c',
  'stray.c',
)
