worker_sources = files(
  'mapping.c',
  'main.c',
)
