id: prettier
label: Prettier
category: build
description: Lists files on one line.
match:
  commands: ['prettier']
  patterns: ['Checking formatting\.\.\.']
steps:
  - drop: 'Checking formatting\.\.\.'
  - fold: '\S+ \d+ms \(unchanged\)'
    as: '{n} file(s) unchanged'
  - fold: '\[warn\] (?P<item>\S+)'
    as: '[warn] {items}'
    per: run
tests:
  - name: a check
    command: prettier --check src
    input: |
      Checking formatting...
      [warn] src/a.js
      [warn] src/b.js
      [warn] src/t.ts
      [warn] Code style issues found in 3 files. Run Prettier with --write to fix.
    expected: |
      [warn] src/a.js src/b.js src/t.ts
      [warn] Code style issues found in 3 files. Run Prettier with --write to fix.
  - name: writing
    command: prettier --write src2
    input: |
      src2/a.js 83ms (unchanged)
      src2/b.js 3ms (unchanged)
      src2/c.js 9ms
      src2/t.ts 165ms (unchanged)
    expected: |
      3 files unchanged
      src2/c.js 9ms
