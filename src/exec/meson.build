lib_sources += files(
  'band-output.c',
  'combine.c',
  'context.c',
  'executor.c',
  'fetch.c',
  'flow.c',
  'loans.c',
  'place.c',
  'rivals.c',
  'snapshot.c',
  'storage.c',
  'task.c',
  'team-batches.c',
  'team-builds.c',
  'team.c',
  'variant-builds.c',
  'variant.c',
)

subdir('binary')
subdir('runner')
subdir('session')
