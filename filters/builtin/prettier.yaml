id: prettier
label: Prettier
category: build
description: Counts the files that did not change, and lists the others.
match:
  commands: ['prettier(?=.* (?:--check|-c|--write|-w)\b)']
steps:
  - count: '\S+ \d+ms \(unchanged\)'
    as: '{n} files unchanged'
  - list: '\[warn\] (?P<item>\S+)'
tests:
  - name: a passing run
    command: npx prettier --check ok.js
    captured: true
    input: |
      Checking formatting...
      All matched files use Prettier code style!
    expected: |
      Checking formatting...
      All matched files use Prettier code style!
  - name: a failing run
    command: npx prettier --check src ts
    fails: true
    captured: true
    input: |
      Checking formatting...
      [warn] src/cart.js
      [warn] src/price.js
      [warn] src/stock.js
      [warn] src/tax.js
      [warn] ts/cart.ts
      [warn] ts/price.ts
      [warn] ts/stock.ts
      [warn] ts/tax.ts
      [warn] Code style issues found in 8 files. Run Prettier with --write to fix.
    expected: |
      Checking formatting...
      [warn] {src/cart.js src/price.js src/stock.js src/tax.js ts/cart.ts ts/price.ts ts/stock.ts ts/tax.ts}
      [warn] Code style issues found in 8 files. Run Prettier with --write to fix.
