lib_sources += files(
  'answer.c',
  'info.c',
  'waves.c',
)
