# Programs without sanitizers load these too.
foreach name : ['quirks', 'prebuild']
  shared_module(name, name + '.c', 'layer.c', name_prefix: '',
    gnu_symbol_visibility: 'hidden', override_options: ['b_sanitize=none'],
    dependencies: [gio, opencl.partial_dependency(compile_args: true, includes: true)])
endforeach
