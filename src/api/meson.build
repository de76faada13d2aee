lib_sources += files(
  'version.c',
)

subdir('call')
subdir('job')
