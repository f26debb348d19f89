id: shell-rg
label: ripgrep
category: shell
description: Says a file's name once for its hits and their context.
match:
  commands: ['rg']
priority: 10
steps:
  - cutter: listings.repeated_hits
  - layout: hits.BY_FILE
  - layout: hits.SAME_TEXT
tests:
  - name: a passing run
    command: rg -n --sort path LIMIT src
    captured: true
    input: |
      src/b:c.py:1:LIMIT = 1
      src/b:c.py:2:LIMIT = 2
      src/cart.py:2:LIMIT = 5
      src/cart.py:5:    return LIMIT
      src/order.py:2:LIMIT = 5
      src/order.py:5:    return LIMIT
      src/price.py:2:LIMIT = 5
      src/price.py:5:    return LIMIT
      src/refund.py:2:LIMIT = 5
      src/refund.py:5:    return LIMIT
      src/stock.py:2:LIMIT = 5
      src/stock.py:5:    return LIMIT
      src/tax.py:2:LIMIT = 5
      src/tax.py:5:    return LIMIT
    expected: |
      src/b:c.py:1:LIMIT = 1
      src/b:c.py:2:LIMIT = 2
      src/cart.py
      2:LIMIT = 5
      5:    return LIMIT

      src/order.py
      2:LIMIT = 5
      5:    return LIMIT

      src/price.py
      2:LIMIT = 5
      5:    return LIMIT

      src/refund.py
      2:LIMIT = 5
      5:    return LIMIT

      src/stock.py
      2:LIMIT = 5
      5:    return LIMIT

      src/tax.py
      2:LIMIT = 5
      5:    return LIMIT
  - name: a failing run
    command: rg LIMIT src/tax.py missing.py
    fails: true
    captured: true
    input: |
      rg: missing.py: No such file or directory (os error 2)
      src/tax.py:LIMIT = 5
      src/tax.py:    return LIMIT
    expected: |
      rg: missing.py: No such file or directory (os error 2)
      src/tax.py
      :LIMIT = 5
      :    return LIMIT
