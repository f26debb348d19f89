id: error-stacktrace
label: Stack traces
category: generic
description: Drops the marks under a frame's source. Cuts leave out runs of library frames.
match:
  outputTypes: [generic-error]
  patterns: ['Traceback \(most recent', '[ \t]+at \S.*:\d+\)?$', 'goroutine \d+ \[']
steps:
  - replace: '(  File ".*\n    .*)\n +[~^]+'
    with: '\1'
  - layout: traces.cut_library_frames
    from: minimal
tests:
  - name: Python
    command: python load.py
    input: |
      Traceback (most recent call last):
        File "/srv/shop/load.py", line 4, in <module>
          price = prices["apac"]
                  ~~~~~~^^^^^^^^
      KeyError: 'apac'
    expected: |
      Traceback (most recent call last):
        File "/srv/shop/load.py", line 4, in <module>
          price = prices["apac"]
      KeyError: 'apac'
  - name: Node
    command: node s.js
    intensity: standard
    input: |
      node:fs:573
        return binding.open(
                       ^

      Error: ENOENT: no such file or directory, open 'prices.json'
          at Object.openSync (node:fs:573:18)
          at Object.readFileSync (node:fs:452:35)
          at Object.<anonymous> (/srv/shop/s.js:1:27)
          at Module._compile (node:internal/modules/cjs/loader:1521:14)
          at Module._extensions..js (node:internal/modules/cjs/loader:1623:10)
          at Module.load (node:internal/modules/cjs/loader:1266:32)
          at Module._load (node:internal/modules/cjs/loader:1091:12)
          at Function.executeUserEntryPoint [as runMain] (node:internal/modules/run_main:164:12)
          at node:internal/main/run_main_module:28:49 {
        errno: -2,
        code: 'ENOENT',
        syscall: 'open',
        path: 'prices.json'
      }

      Node.js v20.20.2
    expected: |
      node:fs:573
        return binding.open(
                       ^

      Error: ENOENT: no such file or directory, open 'prices.json'
          at Object.openSync (node:fs:573:18)
          at Object.readFileSync (node:fs:452:35)
          at Object.<anonymous> (/srv/shop/s.js:1:27)
          at Module._compile (node:internal/modules/cjs/loader:1521:14)
      [4 library frames omitted]
          at node:internal/main/run_main_module:28:49 {
        errno: -2,
        code: 'ENOENT',
        syscall: 'open',
        path: 'prices.json'
      }

      Node.js v20.20.2
