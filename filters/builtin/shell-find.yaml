id: shell-find
label: find
category: shell
description: Says a folder once for its files.
match:
  commands: ['find|fd|fdfind|locate|git ls-files|git ls-tree']
run:
  of: find
  opens: '(?:[\w.-]*+/[\w./-]++\n){5}[\w.-]*+/[\w./-]++'
  ends: '[\w.-]*+/[\w./-]++'
steps:
  - cutter: listings.crowded_folders
  - layout: long_listing.USUAL_ONCE
  - layout: lists.PATHS
  - layout: repeats.FOLDERS
tests:
  - name: a passing run
    command: find src docs -type f | sort
    captured: true
    input: |
      docs/cart.md
      docs/order.md
      docs/price.md
      docs/read me.md
      docs/refund.md
      docs/stock.md
      docs/tax.md
      src/b:c.py
      src/cart.py
      src/order.py
      src/price.py
      src/refund.py
      src/stock.py
      src/tax.py
    expected: |
      docs/{cart.md order.md price.md}
      docs/read me.md
      docs/{refund.md stock.md tax.md}
      src/b:c.py
      src/{cart.py order.py price.py refund.py stock.py tax.py}
  - name: a failing run
    command: find src missing -name '*.py'
    fails: true
    captured: true
    input: |
      src/cart.py
      src/tax.py
      src/order.py
      src/b:c.py
      src/refund.py
      src/price.py
      src/stock.py
      find: ‘missing’: No such file or directory
    expected: |
      src/{cart.py tax.py order.py}
      src/b:c.py
      src/{refund.py price.py stock.py}
      find: ‘missing’: No such file or directory
