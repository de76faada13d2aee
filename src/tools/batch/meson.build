lib_sources += files(
  'batch.c',
  'collection.c',
  'files.c',
  'items.c',
  'outputs.c',
  'pairs.c',
  'rows.c',
  'sources.c',
  'tally.c',
)
