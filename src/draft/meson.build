lib_sources += files(
  'check.c',
  'draft.c',
  'fallback.c',
  'given.c',
  'images.c',
  'marks.c',
  'memory.c',
  'plan.c',
  'read.c',
)
