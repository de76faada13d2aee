lib_sources += files(
  'c-index.c',
  'c-text.c',
  'c-types.c',
  'c-values.c',
  'demo.c',
  'export.c',
  'folder.c',
  'host.c',
  'lengths.c',
  'template.c',
)

# The templates become string constants: TEMPLATE_HOST_C and so on.
templates = configuration_data()
foreach name : ['host.h', 'host.c', 'main.c', 'Makefile']
  text = fs.read('templates' / name + '.in')
  text = text.replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n')
  templates.set('TEMPLATE_' + name.underscorify().to_upper(), '"' + text + '"')
endforeach
configure_file(output: 'templates.h', configuration: templates)
