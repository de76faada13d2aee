lib_sources += files(
  'calibration.c',
  'evaluate.c',
  'footprint.c',
  'mixing.c',
  'proof.c',
  'reach.c',
  'scene.c',
  'spot-checks.c',
  'sum.c',
)
