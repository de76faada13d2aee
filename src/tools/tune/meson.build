lib_sources += files(
  'describe.c',
  'final.c',
  'journal.c',
  'rounds.c',
  'space.c',
  'strategy.c',
  'tune.c',
)
