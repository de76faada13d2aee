capture_sources = files(
  'board.c',
  'events.c',
  'keeper.c',
  'kernels.c',
  'layer.c',
  'linking.c',
  'objects.c',
  'programs.c',
  'queues.c',
  'sources.c',
  'timing.c',
)
