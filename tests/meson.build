test_env = environment({
  'AGOGE_HELPER_DIR': meson.project_build_root(),
  'AGOGE_BUILD_DIR': meson.project_build_root(),
  'XDG_CACHE_HOME': meson.project_build_root() / 'test-cache',
  'G_TEST_SRCDIR': meson.current_source_dir(),
  'G_DEBUG': 'fatal-criticals',
})

subdir('unit')
subdir('fuzz')
subdir('layer')
if has_ide
  subdir('ide')
endif

python = find_program('/usr/bin/python3', 'python3', required: false)
if python.found() and run_command(python, '-c', 'import numpy, pytest', check: false).returncode() == 0
  test('end-to-end', python, args: ['-m', 'pytest', '-q', meson.current_source_dir()],
    env: test_env, suite: 'end-to-end', timeout: 3600, is_parallel: false)
else
  warning('The end-to-end tests are left out: they need pytest and NumPy.')
endif
