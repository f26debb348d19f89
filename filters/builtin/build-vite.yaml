id: build-vite
label: Vite
category: build
description: Drops progress. Cuts leave out the small bundles.
match:
  commands: ['vite']
steps:
  - drop: '(?:transforming|rendering chunks|computing gzip size)(?: \(\d+\))?\.\.\.'
  - replace: '(\S+) +([\d.,]+ kB) │ (gzip:) +([\d.,]+ kB.*)'
    with: '\1 \2 \3 \4'
  - cut: '\S+ +\d\d?\.\d+ kB(?: gzip: .*)?'
    as: bundle(s) under 100 kB
    min: 10
    from: standard
tests:
  - name: a passing run
    command: npx vite build
    captured: true
    input: |
      vite v5.4.21 building for production...
      transforming...
      ✓ 7 modules transformed.
      rendering chunks...
      computing gzip size...
      dist/index.html                0.08 kB │ gzip: 0.09 kB
      dist/assets/index-B5Qt9EMX.js  0.71 kB │ gzip: 0.40 kB
      ✓ built in 326ms
    expected: |
      vite v5.4.21 building for production...
      ✓ 7 modules transformed.
      dist/index.html 0.08 kB gzip: 0.09 kB
      dist/assets/index-B5Qt9EMX.js 0.71 kB gzip: 0.40 kB
      ✓ built in 326ms
  - name: a failing run
    command: npx vite build broken
    fails: true
    captured: true
    input: |
      vite v5.4.21 building for production...
      transforming...
      ✓ 3 modules transformed.
      x Build failed in 98ms
      error during build:
      Could not resolve "./missing.js" from "broken/a.js"
      file: /home/dev/web/broken/a.js
          at getRollupError (file:///home/dev/node_modules/rollup/dist/es/shared/parseAst.js:356:41)
          at error (file:///home/dev/node_modules/rollup/dist/es/shared/parseAst.js:352:42)
          at ModuleLoader.handleInvalidResolvedId (file:///home/dev/node_modules/rollup/dist/es/shared/node-entry.js:24041:24)
          at file:///home/dev/node_modules/rollup/dist/es/shared/node-entry.js:24001:26
    expected: |
      vite v5.4.21 building for production...
      ✓ 3 modules transformed.
      x Build failed in 98ms
      error during build:
      Could not resolve "./missing.js" from "broken/a.js"
      file: /home/dev/web/broken/a.js
          at getRollupError (file:///home/dev/node_modules/rollup/dist/es/shared/parseAst.js:356:41)
          at error (file:///home/dev/node_modules/rollup/dist/es/shared/parseAst.js:352:42)
          at ModuleLoader.handleInvalidResolvedId (file:///home/dev/node_modules/rollup/dist/es/shared/node-entry.js:24041:24)
          at file:///home/dev/node_modules/rollup/dist/es/shared/node-entry.js:24001:26
