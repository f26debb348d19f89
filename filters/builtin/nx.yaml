id: nx
label: Nx
category: build
description: Filters the test runs and the diagnostics of its tasks.
match:
  commands: ['nx']
runs_tasks: true
steps:
  - cutter: diagnostics.common
  - layout: diagnostics.BY_MESSAGE
tests:
  - name: a cached task
    command: nx run ui:build
    input: |
      > nx run ui:build  [local cache]

       NX   Successfully ran target build for project ui
    expected: |
      > nx run ui:build  [local cache]

       NX   Successfully ran target build for project ui
  - name: a failed task
    command: nx run web:build
    fails: true
    input: |
      > nx run web:build

      src/cart.ts(1,23): error TS7006: Parameter 'rows' implicitly has an 'any' type.
      src/tax.ts(1,23): error TS7006: Parameter 'rows' implicitly has an 'any' type.
      src/stock.ts(1,23): error TS7006: Parameter 'rows' implicitly has an 'any' type.
      src/fee.ts(1,23): error TS7006: Parameter 'rows' implicitly has an 'any' type.

       NX   Ran target build for project web
    expected: |
      > nx run web:build

      error TS7006: Parameter 'rows' implicitly has an 'any' type.
       at src/cart.ts(1,23), src/tax.ts(1,23), src/stock.ts(1,23)
      error TS7006: Parameter 'rows' implicitly has an 'any' type.
       at src/fee.ts(1,23)

       NX   Ran target build for project web
