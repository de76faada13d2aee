capture_sources = files(
  'board.c',
  'keeper.c',
  'kernels.c',
  'layer.c',
  'objects.c',
  'programs.c',
  'sources.c',
  'timing.c',
)
