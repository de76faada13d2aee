# Each name is a program, test-NAME.c, linked with the library's internals.
unit_tests = [
  'footprint',
  'deciders',
  'report',
  'output',
  'tables',
  'source',
  'signature',
  'analyzer',
  'language',
  'number',
  'value',
  'plan',
  'pixels',
  'series',
  'binary',
  'call',
  'job',
  'simulation',
  'round-trips',
  'cache',
  'endurance',
  'batch',
  'stream',
  'team',
  'debugger',
]

foreach name : unit_tests
  program = executable('test-' + name, 'test-' + name + '.c', dependencies: core_dep,
    export_dynamic: true)
  test(name, program, env: test_env, suite: 'unit', protocol: 'tap', timeout: 600)
endforeach
