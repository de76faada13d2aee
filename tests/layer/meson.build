shared_module('quirks', 'quirks.c', name_prefix: '',
  dependencies: [gio, opencl.partial_dependency(compile_args: true, includes: true)])
