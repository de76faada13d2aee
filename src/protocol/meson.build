protocol_sources = files(
  'language.c',
  'analysis.c',
  'helper.c',
  'serve.c',
  'channel.c',
  'locate.c',
)
