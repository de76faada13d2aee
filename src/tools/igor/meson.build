lib_sources += files(
  'answer.c',
  'info.c',
  'request.c',
  'waves.c',
)
