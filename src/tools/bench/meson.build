lib_sources += files(
  'bench.c',
  'describe.c',
  'params.c',
  'rows.c',
  'stopwatch.c',
  'timing.c',
  'traffic.c',
)
