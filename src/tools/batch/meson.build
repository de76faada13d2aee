lib_sources += files(
  'batch.c',
  'items.c',
  'listing.c',
  'outputs.c',
  'tally.c',
)
