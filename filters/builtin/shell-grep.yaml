id: shell-grep
label: grep
category: shell
description: Says a file's name once for its hits. Cuts leave out repeated hits, but not their line numbers.
match:
  commands: ['[ef]?grep|git grep|ag|ack']
steps:
  - layout: hits.group
tests:
  - name: hits in two files
    command: grep -rn timeout src
    input: |
      src/api/cart.py:1:timeout = 5
      src/api/cart.py:2:retry(timeout)
      src/api/tax.py:1:timeout = 5
      src/api/tax.py:2:retry(timeout)
    expected: |
      src/api/cart.py
      1:timeout = 5
      2:retry(timeout)

      src/api/tax.py
      1:timeout = 5
      2:retry(timeout)
