id: shell-rg
label: ripgrep
category: shell
description: Says a file's name once for its hits and their context.
match:
  commands: ['rg']
steps:
  - layout: hits.group
tests:
  - name: with context
    command: rg -n -C1 retry src
    input: |
      src/api/tax.py-1-timeout = 5
      src/api/tax.py:2:retry(timeout)
      --
      src/api/cart.py-1-timeout = 5
      src/api/cart.py:2:retry(timeout)
    expected: |
      src/api/tax.py
      1-timeout = 5
      2:retry(timeout)

      src/api/cart.py
      1-timeout = 5
      2:retry(timeout)
