package_files = [
  '__init__.py',
  '_arrays.py',
  '_errors.py',
  '_job.py',
  '_kernel.py',
  '_library.py',
  '_magic.py',
  '_options.py',
  '_parameter.py',
  '_picture.py',
  '_profile.py',
  '_program.py',
  '_records.py',
  '_repeat.py',
  '_reports.py',
  '_resident.py',
  '_result.py',
  '_session.py',
  '_settings.py',
  '_trace.py',
  '_words.py',
  'py.typed',
]
python_module.install_sources(package_files, subdir: 'agoge', pure: true)

# A copy that runs from the build tree, with PYTHONPATH=build/bindings/python.
foreach name : package_files
  fs.copyfile(name)
endforeach
configure_file(input: '../library-dir.txt.in', output: 'library-dir.txt',
  configuration: {'DIR': '../../..'})
