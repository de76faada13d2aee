lib_sources += files(
  'batch.c',
  'items.c',
  'outputs.c',
  'tally.c',
)
