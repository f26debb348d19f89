id: shell-grep
label: grep
category: shell
description: Says a file's name once for its hits. Cuts leave out repeated hits, but not their line numbers.
match:
  commands: ['[ef]?grep|git grep|ag|ack']
priority: 10
run:
  of: grep -rn
  opens: '(?:[\w./-]++:\d++:(?!\d+:| (?:error|warning|note)).*+\n){2}[\w./-]++:\d++:.*'
  ends: '[\w./-]++:\d++:.*'
steps:
  - cutter: listings.repeated_hits
  - layout: hits.ONE_FORM_OF_PATH
  - layout: hits.BY_FILE
  - layout: hits.SAME_TEXT
tests:
  - name: a passing run
    command: grep -rn LIMIT src
    captured: true
    input: |
      src/cart.py:2:LIMIT = 5
      src/cart.py:5:    return LIMIT
      src/tax.py:2:LIMIT = 5
      src/tax.py:5:    return LIMIT
      src/order.py:2:LIMIT = 5
      src/order.py:5:    return LIMIT
      src/b:c.py:1:LIMIT = 1
      src/b:c.py:2:LIMIT = 2
      src/refund.py:2:LIMIT = 5
      src/refund.py:5:    return LIMIT
      src/price.py:2:LIMIT = 5
      src/price.py:5:    return LIMIT
      src/stock.py:2:LIMIT = 5
      src/stock.py:5:    return LIMIT
    expected: |
      src/cart.py
      2:LIMIT = 5
      5:    return LIMIT

      src/tax.py
      2:LIMIT = 5
      5:    return LIMIT

      src/order.py
      2:LIMIT = 5
      5:    return LIMIT

      src/b:c.py:1:LIMIT = 1
      src/b:c.py:2:LIMIT = 2
      src/refund.py
      2:LIMIT = 5
      5:    return LIMIT

      src/price.py
      2:LIMIT = 5
      5:    return LIMIT

      src/stock.py
      2:LIMIT = 5
      5:    return LIMIT
  - name: a failing run
    command: grep -n -A1 LIMIT src/tax.py src/cart.py missing.py
    fails: true
    captured: true
    input: |
      src/tax.py:2:LIMIT = 5
      src/tax.py-3-
      --
      src/tax.py:5:    return LIMIT
      --
      src/cart.py:2:LIMIT = 5
      src/cart.py-3-
      --
      src/cart.py:5:    return LIMIT
      grep: missing.py: No such file or directory
    expected: |
      src/tax.py
      2:LIMIT = 5
      3-
      --
      5:    return LIMIT
      --

      src/cart.py
      2:LIMIT = 5
      3-
      --
      5:    return LIMIT

      grep: missing.py: No such file or directory
