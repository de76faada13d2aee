lib_sources += files(
  'device-choice.c',
  'device-report.c',
  'session.c',
)
