capture_sources = files(
  'board.c',
  'events.c',
  'keeper.c',
  'kernels.c',
  'layer.c',
  'linking.c',
  'objects.c',
  'programs.c',
  'sources.c',
  'timing.c',
)
