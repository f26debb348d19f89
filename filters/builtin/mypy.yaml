id: mypy
label: mypy and Pyright
category: build
description: Says each error once above its places.
match:
  commands: ['mypy|dmypy|pyright|basedpyright']
  patterns: ['Found \d+ errors? in \d+ file']
steps:
  - layout: diagnostics.group
tests:
  - name: strict
    command: mypy --strict cart.py
    input: |
      cart.py:3: error: Function is missing a type annotation  [no-untyped-def]
      cart.py:4: error: Name "y" is not defined  [name-defined]
      cart.py:5: error: Function is missing a type annotation  [no-untyped-def]
      cart.py:7: error: Function is missing a type annotation  [no-untyped-def]
      Found 4 errors in 1 file (checked 1 source file)
    expected: |
      error: Function is missing a type annotation  [no-untyped-def]
       at cart.py:3, cart.py:5, cart.py:7
      cart.py:4: error: Name "y" is not defined  [name-defined]
      Found 4 errors in 1 file (checked 1 source file)
