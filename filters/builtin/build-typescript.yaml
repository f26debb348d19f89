id: build-typescript
label: tsc
category: build
description: Says each error once above its places.
match:
  commands: ['tsc|vue-tsc|tsgo']
run:
  of: tsc
  opens: '\S+\(\d+,\d+\): error TS\d+: .*'
  ends: '\S+\(\d+,\d+\): error TS\d+: .*(?:\n  .*)*'
steps:
  - cutter: diagnostics.common
  - layout: diagnostics.BY_MESSAGE
tests:
  - name: a failing run
    command: npx tsc --noEmit --strict --skipLibCheck --types node ts/*.ts
    fails: true
    captured: true
    input: |
      ts/cart.ts(1,23): error TS7006: Parameter 'rows' implicitly has an 'any' type.
      ts/price.ts(1,23): error TS7006: Parameter 'rows' implicitly has an 'any' type.
      ts/stock.ts(1,23): error TS7006: Parameter 'rows' implicitly has an 'any' type.
      ts/tax.ts(1,23): error TS7006: Parameter 'rows' implicitly has an 'any' type.
    expected: |
      error TS7006: Parameter 'rows' implicitly has an 'any' type.
       at ts/cart.ts(1,23), ts/price.ts(1,23), ts/stock.ts(1,23), ts/tax.ts(1,23)
  - name: a passing run
    command: npx tsc --noEmit --skipLibCheck --types node --listFilesOnly --noLib --noResolve ok.ts
    captured: true
    input: |
      ok.ts
      /home/dev/node_modules/@types/node/index.d.ts
    expected: |
      ok.ts
      /home/dev/node_modules/@types/node/index.d.ts
