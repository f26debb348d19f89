id: shell-find
label: find
category: shell
description: Says a folder once for its files.
match:
  commands: ['find|fd|fdfind|locate|git ls-files|git ls-tree']
steps:
  - layout: trees.flatten_bullets
  - layout: long_listing.fold
  - layout: paths.fold_listing
tests:
  - name: two folders
    command: find src docs -type f
    input: |
      src/api/cart.py
      src/api/tax.py
      src/api/order.py
      src/api/price.py
      src/api/user.py
      src/api/stock.py
      docs/a.md
    expected: |
      src/api/: cart.py tax.py order.py price.py user.py stock.py
      docs/a.md
