analyzer_sources += files(
  'calls.c',
  'catalogue.c',
  'completions.c',
  'document.c',
  'glossary.c',
  'problems.c',
  'spelling.c',
  'symbols.c',
)
