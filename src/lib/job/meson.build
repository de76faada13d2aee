lib_sources += files(
  'devices.c',
  'abilities.c',
  'specialize.c',
  'saver.c',
  'run.c',
  'prepare.c',
  'job.c',
  'expect.c',
  'execute.c',
)
