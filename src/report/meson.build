lib_sources += files(
  'array-text.c',
  'component.c',
  'element-text.c',
  'json.c',
  'measure.c',
  'raster.c',
  'result-json.c',
  'result-text.c',
  'result.c',
  'series.c',
  'table.c',
  'ticks.c',
)
