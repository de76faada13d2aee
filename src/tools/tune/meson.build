lib_sources += files(
  'describe.c',
  'final.c',
  'journal.c',
  'model.c',
  'rounds.c',
  'space.c',
  'strategy.c',
  'tune.c',
)
