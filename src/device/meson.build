device_sources = files(
  'transfer.c',
  'status.c',
  'program.c',
  'pending.c',
  'memory.c',
  'host.c',
  'image-format.c',
  'log.c',
  'driver.c',
  'describe.c',
  'context.c',
)
