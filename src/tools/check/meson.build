lib_sources += files(
  'check.c',
  'findings.c',
  'inspection.c',
  'notes.c',
  'oclgrind-log.c',
  'oclgrind.c',
  'outputs.c',
  'sample.c',
  'shadows.c',
  'simulate.c',
  'trial.c',
  'vary.c',
)
