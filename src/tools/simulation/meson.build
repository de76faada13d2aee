lib_sources += files(
  'pace.c',
  'simulation.c',
)
