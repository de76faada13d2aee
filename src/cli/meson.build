cli_sources = files(
  'terminal.c',
  'watch.c',
  'main.c',
  'interrupt.c',
  'help.c',
  'complete.c',
  'commands.c',
  'capture.c',
  'folder.c',
)
