lib_sources += files(
  'analyzer.c',
  'build-log.c',
  'build-options.c',
  'conditions.c',
  'flatten.c',
  'macros.c',
  'runtime.c',
  'source-file.c',
  'source.c',
)

# What rewritten kernels need becomes string constants: RUNTIME_BOUNDS and so on.
runtime_files = {'terms': '../model/runtime-terms.h', 'trace_terms': '../model/trace-terms.h'}
foreach name : ['bands', 'basics', 'bounds', 'context', 'groups', 'images', 'inspection', 'marks',
  'origins', 'profile', 'races', 'shadow', 'speed', 'spots', 'tiles', 'trace']
  runtime_files += {name: 'runtime' / name + '.cl'}
endforeach
runtime_texts = configuration_data()
foreach name, path : runtime_files
  text = fs.read(path).replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n')
  runtime_texts.set('RUNTIME_' + name.to_upper(), '"' + text + '"')
endforeach
configure_file(output: 'runtime-texts.h', configuration: runtime_texts)
