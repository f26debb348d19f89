id: build-vite
label: Vite
category: build
description: Drops progress, and the padding of the list of bundles. Cuts leave that list out.
match:
  commands: ['vite']
  patterns: ['vite v\d\S+ building']
steps:
  - drop: '(?:transforming|rendering chunks|computing gzip size)(?: \(\d+\))?\.\.\.'
  - cut: '\S+ +[\d,]{1,2}\.\d+ kB(?: │ .*)?'
    as: bundle(s) under 100 kB
    min: 10
    from: standard
  - replace: '(\S+) +([\d.,]+ kB) │ (gzip:) +(.*)'
    with: '\1 \2 \3 \4'
tests:
  - name: a build
    command: vite build
    input: |
      vite v6.4.6 building for production...
      transforming...
      ✓ 8 modules transformed.
      rendering chunks...
      computing gzip size...
      dist/index.html                0.08 kB │ gzip: 0.09 kB
      dist/assets/p1-yNwZfjtS.js     0.03 kB │ gzip: 0.05 kB
      dist/assets/p2-7Gidu6_g.js     0.03 kB │ gzip: 0.05 kB
      dist/assets/p3-CrOJmPDT.js     0.03 kB │ gzip: 0.05 kB
      dist/assets/p4-Cj7aGAvS.js     0.03 kB │ gzip: 0.05 kB
      dist/assets/index-BRKP0CI_.js  2.06 kB │ gzip: 1.01 kB
      ✓ built in 291ms
    expected: |
      vite v6.4.6 building for production...
      ✓ 8 modules transformed.
      dist/index.html 0.08 kB gzip: 0.09 kB
      dist/assets/p1-yNwZfjtS.js 0.03 kB gzip: 0.05 kB
      dist/assets/p2-7Gidu6_g.js 0.03 kB gzip: 0.05 kB
      dist/assets/p3-CrOJmPDT.js 0.03 kB gzip: 0.05 kB
      dist/assets/p4-Cj7aGAvS.js 0.03 kB gzip: 0.05 kB
      dist/assets/index-BRKP0CI_.js 2.06 kB gzip: 1.01 kB
      ✓ built in 291ms
