lib_sources += files(
  'check.c',
  'findings.c',
  'oclgrind-log.c',
  'oclgrind.c',
  'outputs.c',
  'sample.c',
  'simulate.c',
  'translate.c',
  'trial.c',
  'vary.c',
)
