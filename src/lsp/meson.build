lsp_sources = files(
  'answers.c',
  'documents.c',
  'framing.c',
  'json.c',
  'positions.c',
  'server.c',
  'settings.c',
  'wire.c',
)
