lib_sources += files(
  'batch.c',
  'collection.c',
  'files.c',
  'items.c',
  'outputs.c',
  'rows.c',
  'sources.c',
  'tally.c',
)
