lib_sources += files(
  'bench.c',
  'describe.c',
  'params.c',
  'stopwatch.c',
  'timing.c',
  'traffic.c',
)
