id: mypy
label: mypy and Pyright
category: build
description: Says each error once above its places.
match:
  commands: ['mypy|dmypy|pyright|basedpyright']
run:
  of: mypy
  opens: '\S+\.pyi?:\d+(?::\d+)?: (?:error|note): .*'
  ends: 'Found \d+ errors? in \d+ files? \(.*\)'
steps:
  - cutter: diagnostics.common
  - layout: diagnostics.BY_MESSAGE
tests:
  - name: a passing run
    command: mypy --strict clean.py
    captured: true
    input: |
      Success: no issues found in 1 source file
    expected: |
      Success: no issues found in 1 source file
  - name: a failing run
    command: mypy --strict shop
    fails: true
    captured: true
    input: |
      shop/tax.py:4: error: Function is missing a type annotation  [no-untyped-def]
      shop/stock.py:4: error: Function is missing a type annotation  [no-untyped-def]
      shop/cart.py:4: error: Function is missing a type annotation  [no-untyped-def]
      Found 3 errors in 3 files (checked 3 source files)
    expected: |
      error: Function is missing a type annotation  [no-untyped-def]
       at shop/tax.py:4, shop/stock.py:4, shop/cart.py:4
      Found 3 errors in 3 files (checked 3 source files)
