worker_sources = files(
  'mapping.c',
  'setup.c',
  'main.c',
)
