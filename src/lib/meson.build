lib_sources = files(
  'result.c',
  'cache.c',
  'version.c',
)

subdir('analysis')
subdir('batch')
subdir('bench')
subdir('binary')
subdir('exec')
subdir('schedule')
subdir('call')
subdir('infer')
subdir('export')
subdir('igor')
subdir('check')
subdir('job')
subdir('plan')
subdir('project')
subdir('report')
subdir('run')
subdir('session')
subdir('source')
subdir('tune')
subdir('value')
