lib_sources += files(
  'abilities.c',
  'claims.c',
  'coverage.c',
  'devices.c',
  'execute.c',
  'job.c',
  'modules.c',
  'prepare.c',
  'run.c',
  'saver.c',
  'winner-store.c',
  'winner.c',
)
