lib_sources += files(
  'array-text.c',
  'clues.c',
  'component.c',
  'json.c',
  'misses.c',
  'raster.c',
  'result-json.c',
  'result-text.c',
  'result.c',
  'series.c',
  'table.c',
  'ticks.c',
)
