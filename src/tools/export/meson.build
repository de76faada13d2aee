lib_sources += files(
  'arrays.c',
  'c-text.c',
  'c-types.c',
  'export.c',
  'expressions.c',
  'fit.c',
  'flow.c',
  'folder.c',
  'launch.c',
  'members.c',
  'template.c',
)

# The templates become string constants: TEMPLATE_HOST_C and so on.
templates = configuration_data()
foreach name : ['host.h', 'host.c', 'loop.c', 'main.c', 'Makefile']
  text = fs.read('templates' / name + '.in')
  text = text.replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n')
  templates.set('TEMPLATE_' + name.underscorify().to_upper(), '"' + text + '"')
endforeach
configure_file(output: 'templates.h', configuration: templates)
