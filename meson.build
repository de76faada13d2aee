project('agoge', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
fs = import('fs')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DG_LOG_DOMAIN="agoge"',
  '-DCL_TARGET_OPENCL_VERSION=120',
  '-fvisibility=hidden',
  cc.get_supported_arguments(
    '-Wmissing-prototypes', '-Wshadow', '-Wstrict-prototypes', '-Wvla', '-Wformat=2',
    '-Wno-format-nonliteral', '-Wno-missing-field-initializers', '-Wno-unused-parameter',
  ),
  language: 'c',
)

gio = dependency('gio-2.0', version: '>=2.74')
json = dependency('json-glib-1.0')
libm = cc.find_library('m')
libdl = cc.find_library('dl', required: false)
threads = dependency('threads')
opencl = dependency('OpenCL')

# Helpers lie beside the library, so that it finds them under any prefix.
helper_dir = get_option('libdir') / 'agoge'
examples_dir = get_option('datadir') / 'agoge' / 'examples'

config = configuration_data()
config.set_quoted('AGOGE_VERSION', meson.project_version())
config.set_quoted('AGOGE_BUILD_DIR', meson.project_build_root())
config.set_quoted('AGOGE_SOURCE_EXAMPLES_DIR', meson.project_source_root() / 'examples')

# From the library's folder up to the prefix.
up = []
foreach part : get_option('libdir').split('/')
  up += '..'
endforeach
config.set_quoted('AGOGE_LIBDIR_TO_EXAMPLES', '/'.join(up) / examples_dir)
bin_rpath = '$ORIGIN/..' / get_option('libdir')

public_includes = include_directories('include')
private_includes = include_directories('.', 'include', 'src')

# Each folder lists its sources. The targets are all here, so that they are built side by side.
subdir('src/model')
subdir('src/protocol')
subdir('src/formats')
subdir('src/device')
lib_sources = []
foreach folder : ['cache', 'source', 'value', 'project', 'draft', 'reach', 'speed', 'infer', 'plan', 'report',
  'view', 'exec', 'api', 'tools']
  subdir('src' / folder)
endforeach
subdir('src/worker')
subdir('src/cli')
subdir('src/lsp')
configure_file(output: 'config.h', configuration: config)

base_deps = [gio, libm, libdl, threads]
base = static_library('agoge-base', model_sources, protocol_sources,
  include_directories: private_includes, dependencies: base_deps, pic: true)
base_dep = declare_dependency(link_with: base, include_directories: private_includes,
  dependencies: base_deps)

core = static_library('agoge-core', formats_sources, device_sources, lib_sources,
  dependencies: [base_dep, json, opencl], pic: true)
core_dep = declare_dependency(link_with: core, dependencies: [base_dep, json, opencl])

libagoge = shared_library('agoge', link_whole: [core, base], include_directories: public_includes,
  dependencies: [base_deps, json, opencl], version: '0.1.0', soversion: '0', install: true)
agoge_dep = declare_dependency(link_with: libagoge, include_directories: public_includes,
  dependencies: gio)
install_subdir('include/agoge', install_dir: get_option('includedir'))
import('pkgconfig').generate(libagoge, requires: gio,
  description: 'Runs OpenCL kernels with no host code')
install_subdir('examples', install_dir: fs.parent(examples_dir),
  exclude_files: ['meson.build'])

install_data('bindings/igor/Agoge.ipf', install_dir: get_option('datadir') / 'agoge' / 'igor')

# The worker.
executable('agoge-worker', worker_sources, dependencies: core_dep,
  install: true, install_dir: helper_dir)

# The analyzer.
subdir('src/analyzer')
executable('agoge-analyzer', analyzer_sources, dependencies: [base_dep, libclang],
  install: true, install_dir: helper_dir, install_rpath: clang_rpath)

# The layer that `agoge capture` puts into other programs. It takes only the parts that it needs,
# shows them to nobody, and stays loaded since drivers keep its callbacks.
subdir('src/capture')
shared_module('agoge-capture', capture_sources, name_prefix: '', link_with: [core, base],
  include_directories: private_includes,
  dependencies: [base_deps, opencl.partial_dependency(compile_args: true, includes: true)],
  link_args: ['-Wl,--exclude-libs,ALL', '-Wl,-z,nodelete', '-Wl,--as-needed'],
  install: true, install_dir: helper_dir)

# The modules for files.
hdf5 = dependency('hdf5', version: '>=1.10.7', method: 'pkg-config', required: get_option('hdf5'),
  include_type: 'system')
if hdf5.found()
  hdf5_scales = cc.find_library('hdf5_serial_hl', required: false)
  if not hdf5_scales.found()
    hdf5_scales = cc.find_library('hdf5_hl')
  endif
  hdf5 = declare_dependency(dependencies: [hdf5, hdf5_scales], compile_args: '-DH5_USE_110_API')
  executable('agoge-hdf5-trial', 'src/formats/containers/hdf5-trial.c', hdf5_module_sources,
    dependencies: [base_dep, hdf5], install: true, install_dir: helper_dir)
endif
file_modules = {
  'agoge-hdf5': [hdf5_module_sources, hdf5],
  'agoge-zip': [zip_module_sources,
    dependency('libzip', version: '>=1.7', required: get_option('zip'))],
  'agoge-magick': [magick_module_sources,
    dependency('MagickWand', required: get_option('magick'), include_type: 'system')],
  'agoge-tiff': [tiff_module_sources,
    dependency('libtiff-4', version: '>=4.5', required: get_option('tiff'))],
  'agoge-jpeg2000': [jpeg2000_module_sources,
    dependency('libopenjp2', version: '>=2.5', required: get_option('jpeg2000'),
      include_type: 'system')],
}
foreach name, parts : file_modules
  if parts[1].found()
    shared_module(name, parts[0], name_prefix: '', include_directories: private_includes,
      dependencies: [gio, libm, parts[1]], install: true, install_dir: helper_dir)
  endif
endforeach

# The command line.
cli = executable('agoge', cli_sources, lsp_sources, dependencies: [agoge_dep, json, threads],
  install: true, install_rpath: bin_rpath)

# The same over MPI.
mpi = dependency('mpi', language: 'c', required: get_option('mpi'), include_type: 'system')
if mpi.found()
  subdir('src/mpi')
  executable('agoge-mpi', mpi_sources, dependencies: [agoge_dep, mpi],
    install: true, install_rpath: bin_rpath)
endif

# The example that shares its arrays with a BLAS.
clblast = dependency('clblast', required: false, include_type: 'system')
if clblast.found()
  executable('poisson-blas', 'examples/poisson-blas/poisson-blas.c',
    dependencies: [agoge_dep, clblast, opencl, libm])
endif

# The IDE.
ide_deps = [
  dependency('gtk4', version: '>=4.8', required: get_option('ide'), include_type: 'system'),
  dependency('libadwaita-1', version: '>=1.2', required: get_option('ide'), include_type: 'system'),
  dependency('gtksourceview-5', version: '>=5.6', required: get_option('ide'),
    include_type: 'system'),
  dependency('epoxy', required: get_option('ide')),
]
has_ide = true
foreach dep : ide_deps
  has_ide = has_ide and dep.found()
endforeach
if has_ide
  subdir('src/ide')
  # Newer GTKs deprecate what 4.8 has no replacement for.
  ide = executable('agoge-ide', ide_sources, ide_results_sources, ide_resources,
    c_args: ['-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8', '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2'],
    include_directories: ide_includes, dependencies: [agoge_dep, ide_deps, libm],
    install: true, install_dir: helper_dir, install_rpath: '$ORIGIN/..')
endif

# The Python package.
subdir('bindings/python')

# The manual, completion, and what a desktop needs.
subdir('data')

if get_option('tests')
  executable('calls-host', 'benchmarks/calls-host.c', dependencies: [agoge_dep, opencl])
  executable('capturing-host', 'benchmarks/capturing-host.c', dependencies: opencl)
  subdir('tests')
endif
