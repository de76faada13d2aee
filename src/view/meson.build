lib_sources += files(
  'arrows.c',
  'colours.c',
  'film.c',
  'focus.c',
  'lines.c',
  'paint.c',
  'raster.c',
  'sketch.c',
  'subject.c',
)
