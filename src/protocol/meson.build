protocol_sources = files(
  'analysis.c',
  'helper.c',
  'serve.c',
  'channel.c',
  'locate.c',
)
