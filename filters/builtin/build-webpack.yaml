id: build-webpack
label: webpack
category: build
description: Drops progress, and the marks that every module has. Cuts leave out the modules.
match:
  commands: ['webpack|webpack-cli']
  patterns: ['webpack \d\S+ compiled', 'asset \S+ [\d.]+ \w+ \[']
steps:
  - drop: '<s> \[webpack\.Progress\] .*'
  - cut: ' *\./\S+(?: \+ \d+ modules)? [\d.]+ \w+ \[built\] \[code generated\]'
    as: built module(s)
    from: standard
  - fold: '(?P<indent> *)(?P<item>\./\S+ [\d.]+ \w+) \[built\] \[code generated\]'
    as: '{indent}built: {items}'
    per: run
tests:
  - name: a build
    command: webpack --mode production
    input: |
      asset main.js 2.52 KiB [emitted] [minimized] (name: main)
      asset 614.js 152 bytes [emitted] [minimized]
      asset 656.js 152 bytes [emitted] [minimized]
      asset 879.js 152 bytes [emitted] [minimized]
      asset 17.js 150 bytes [emitted] [minimized]
      runtime modules 6.4 KiB 8 modules
      cacheable modules 216 bytes
        ./src/index.js 144 bytes [built] [code generated]
        ./src/p1.js 18 bytes [built] [code generated]
        ./src/p2.js 18 bytes [built] [code generated]
        ./src/p3.js 18 bytes [built] [code generated]
        ./src/p4.js 18 bytes [built] [code generated]
      webpack 5.114.3 compiled successfully in 1749 ms
    expected: |
      asset main.js 2.52 KiB [emitted] [minimized] (name: main)
      asset 614.js 152 bytes [emitted] [minimized]
      asset 656.js 152 bytes [emitted] [minimized]
      asset 879.js 152 bytes [emitted] [minimized]
      asset 17.js 150 bytes [emitted] [minimized]
      runtime modules 6.4 KiB 8 modules
      cacheable modules 216 bytes
        built: ./src/index.js 144 bytes, ./src/p1.js 18 bytes, ./src/p2.js 18 bytes, ./src/p3.js 18 bytes, ./src/p4.js 18 bytes
      webpack 5.114.3 compiled successfully in 1749 ms
