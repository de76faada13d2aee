lib_sources += files(
  'devices.c',
  'abilities.c',
  'specialize.c',
  'saver.c',
  'claims.c',
  'path-pattern.c',
  'run.c',
  'prepare.c',
  'job.c',
  'expect.c',
  'execute.c',
)
