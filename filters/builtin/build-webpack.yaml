id: build-webpack
label: webpack
category: build
description: Drops progress, and lists the modules that were built.
match:
  commands: ['webpack|webpack-cli']
steps:
  - drop: '<s> \[webpack\.Progress\] .*(?=\n+<s> \[webpack\.Progress\] )'
  - cut: ' *\./\S+(?: \+ \d+ modules)? [\d.]+ \w+ \[built\] \[code generated\]'
    as: built module(s)
    min: 3
    from: standard
  - list: ' *(?P<item>\./\S+ [\d.]+ \w+) \[built\] \[code generated\]'
tests:
  - name: a passing run
    command: npx webpack --mode development ./ok.js
    captured: true
    input: |
      asset main.js 4.18 KiB [emitted] (name: main)
      runtime modules 180 bytes 1 module
      modules by path ./src/*.js 204 bytes
        ./src/tax.js 51 bytes [built] [code generated]
        ./src/cart.js 51 bytes [built] [code generated]
        ./src/stock.js 51 bytes [built] [code generated]
        ./src/price.js 51 bytes [built] [code generated]
      ./ok.js 97 bytes [built] [code generated]
      webpack 5.114.4 compiled successfully in 381 ms
    expected: |
      asset main.js 4.18 KiB [emitted] (name: main)
      runtime modules 180 bytes 1 module
      modules by path ./src/*.js 204 bytes
        {./src/tax.js 51 bytes, ./src/cart.js 51 bytes, ./src/stock.js 51 bytes, ./src/price.js 51 bytes} [built] [code generated]
      ./ok.js 97 bytes [built] [code generated]
      webpack 5.114.4 compiled successfully in 381 ms
  - name: a failing run
    command: npx webpack --mode development ./bad.js
    fails: true
    captured: true
    input: |
      asset main.js 1.93 KiB [emitted] (name: main)
      runtime modules 180 bytes 1 module
      ./bad.js 23 bytes [built] [code generated]

      ERROR[ERR_WEBPACK_MODULE_NOT_FOUND] in ./bad.js 1:0-22
      Module not found: Error: Can't resolve './missing.js' in '/home/dev/web'
      resolve './missing.js' in '/home/dev/web'
        using description file: /home/dev/web/package.json (relative path: .)
          Field 'browser' doesn't contain a valid alias configuration
          aliased from extension alias with mapping '.js' to '.js'
            using description file: /home/dev/web/package.json (relative path: ./missing.js)
              Field 'browser' doesn't contain a valid alias configuration
              /home/dev/web/missing.js doesn't exist
          Failed to alias from extension alias with mapping '.js' to '.js' for './missing.js': undefined
          aliased from extension alias with mapping '.js' to '.ts'
            using description file: /home/dev/web/package.json (relative path: ./missing.ts)
              Field 'browser' doesn't contain a valid alias configuration
              /home/dev/web/missing.ts doesn't exist
          using description file: /home/dev/web/package.json (relative path: ./missing.js)
            no extension
              Field 'browser' doesn't contain a valid alias configuration
              /home/dev/web/missing.js doesn't exist
            .ts
              Field 'browser' doesn't contain a valid alias configuration
              /home/dev/web/missing.js.ts doesn't exist
            .js
              Field 'browser' doesn't contain a valid alias configuration
              /home/dev/web/missing.js.js doesn't exist
            .json
              Field 'browser' doesn't contain a valid alias configuration
              /home/dev/web/missing.js.json doesn't exist
            .wasm
              Field 'browser' doesn't contain a valid alias configuration
              /home/dev/web/missing.js.wasm doesn't exist
            .html
              Field 'browser' doesn't contain a valid alias configuration
              /home/dev/web/missing.js.html doesn't exist
            .css
              Field 'browser' doesn't contain a valid alias configuration
              /home/dev/web/missing.js.css doesn't exist
            as directory
              /home/dev/web/missing.js doesn't exist

      webpack 5.114.4 compiled with 1 error in 311 ms
    expected: |
      asset main.js 1.93 KiB [emitted] (name: main)
      runtime modules 180 bytes 1 module
      ./bad.js 23 bytes [built] [code generated]

      ERROR[ERR_WEBPACK_MODULE_NOT_FOUND] in ./bad.js 1:0-22
      Module not found: Error: Can't resolve './missing.js' in '/home/dev/web'
      resolve './missing.js' in '/home/dev/web'
        using description file: /home/dev/web/package.json (relative path: .)
          Field 'browser' doesn't contain a valid alias configuration
          aliased from extension alias with mapping '.js' to '.js'
            using description file: /home/dev/web/package.json (relative path: ./missing.js)
              Field 'browser' doesn't contain a valid alias configuration
              /home/dev/web/missing.js doesn't exist
          Failed to alias from extension alias with mapping '.js' to '.js' for './missing.js': undefined
          aliased from extension alias with mapping '.js' to '.ts'
            using description file: /home/dev/web/package.json (relative path: ./missing.ts)
              Field 'browser' doesn't contain a valid alias configuration
              /home/dev/web/missing.ts doesn't exist
          using description file: /home/dev/web/package.json (relative path: ./missing.js)
            no extension
              Field 'browser' doesn't contain a valid alias configuration
              /home/dev/web/missing.js doesn't exist
            .ts
              Field 'browser' doesn't contain a valid alias configuration
              /home/dev/web/missing.js.ts doesn't exist
            .js
              Field 'browser' doesn't contain a valid alias configuration
              /home/dev/web/missing.js.js doesn't exist
            .json
              Field 'browser' doesn't contain a valid alias configuration
              /home/dev/web/missing.js.json doesn't exist
            .wasm
              Field 'browser' doesn't contain a valid alias configuration
              /home/dev/web/missing.js.wasm doesn't exist
            .html
              Field 'browser' doesn't contain a valid alias configuration
              /home/dev/web/missing.js.html doesn't exist
            .css
              Field 'browser' doesn't contain a valid alias configuration
              /home/dev/web/missing.js.css doesn't exist
            as directory
              /home/dev/web/missing.js doesn't exist

      webpack 5.114.4 compiled with 1 error in 311 ms
