analyzer_sources = files(
  'body/call.c',
  'body/expression.c',
  'body/graph.c',
  'body/loop.c',
  'body/memory.c',
  'body/operator.c',
  'body/read.c',
  'body/real.c',
  'body/state.c',
  'body/statement.c',
  'body/syntax.c',
  'clang.c',
  'diagnostics.c',
  'driver-header.c',
  'kernels.c',
  'language/calls.c',
  'language/catalogue.c',
  'language/completions.c',
  'language/document.c',
  'language/glossary.c',
  'language/problems.c',
  'language/spelling.c',
  'language/symbols.c',
  'macros.c',
  'main.c',
  'marks.c',
  'rewrite/accesses.c',
  'rewrite/addresses.c',
  'rewrite/arithmetic.c',
  'rewrite/barriers.c',
  'rewrite/built-ins.c',
  'rewrite/constants.c',
  'rewrite/deciders.c',
  'rewrite/drivers.c',
  'rewrite/edges.c',
  'rewrite/edits.c',
  'rewrite/expansion.c',
  'rewrite/functions.c',
  'rewrite/lanes.c',
  'rewrite/loops.c',
  'rewrite/operations.c',
  'rewrite/origins.c',
  'rewrite/pointers.c',
  'rewrite/rewrite.c',
  'rewrite/rounding.c',
  'rewrite/setting.c',
  'rewrite/shapes.c',
  'rewrite/spread.c',
  'rewrite/steps.c',
  'rewrite/symbols.c',
  'rewrite/tables.c',
  'rewrite/tiles.c',
  'rewrite/traits.c',
  'rewrite/tree.c',
  'rewrite/uniformity.c',
  'rewrite/unset.c',
  'rewrite/values.c',
  'types.c',
  'unit.c',
  'uses.c',
)

# libclang has no pkg-config file, and each distribution keeps it in a place of its own.
clang_prefixes = [get_option('clang_prefix')]
if clang_prefixes == ['']
  clang_prefixes = []
  foreach version : ['19', '20', '18', '17', '21', '22', '23']
    foreach stem : ['/usr/lib/llvm-', '/usr/lib/llvm/', '/usr/lib/llvm', '/usr/lib64/llvm']
      clang_prefixes += stem + version
    endforeach
  endforeach
  llvm_config = find_program('llvm-config', required: false)
  if llvm_config.found()
    clang_prefixes += run_command(llvm_config, '--prefix', check: false).stdout().strip()
  endif
  clang_prefixes += ['/usr/local', '/usr']
endif

libclang = dependency('', required: false)
clang_rpath = ''
foreach prefix : clang_prefixes
  if not fs.exists(prefix / 'include/clang-c/Index.h')
    continue
  endif
  is_system = prefix == '/usr'
  flags = is_system ? [] : ['-isystem', prefix / 'include']
  library = cc.find_library('clang', dirs: [prefix / 'lib', prefix / 'lib64'], required: false)
  if library.found() and cc.has_header_symbol('clang-c/Index.h',
      'clang_getCursorBinaryOperatorKind', args: flags)
    libclang = declare_dependency(compile_args: flags, dependencies: library)
    clang_rpath = prefix.startswith('/usr/lib/llvm-') or is_system ? '' : prefix / 'lib'
    break
  endif
endforeach
if not libclang.found()
  error('libclang 17 or newer is missing. Install libclang-19-dev and libclang-common-19-dev ' +
    '(Debian, Ubuntu), clang-devel (Fedora) or clang (Arch), or set -Dclang_prefix=FOLDER.')
endif
