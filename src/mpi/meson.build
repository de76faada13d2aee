mpi_sources = files(
  '../cli/terminal.c',
  'main.c',
)
