lib_sources += files(
  'device-choice.c',
  'device-report.c',
  'driver-macros.c',
  'macro-probe.c',
  'session.c',
)
