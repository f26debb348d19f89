id: du
label: du
category: shell
description: Says a folder once for the sizes in it.
match:
  outputTypes: [shell-du]
  commands: ['du']
steps:
  - layout: paths.fold_labelled
tests:
  - name: files
    command: du -ab src
    input: |
      27	src/api/cart.py
      27	src/api/tax.py
      27	src/api/order.py
      27	src/api/price.py
      27	src/api/user.py
      27	src/api/stock.py
      4258	src/api
      8354	src
    expected: |
      src/api/: cart.py 27, tax.py 27, order.py 27, price.py 27, user.py 27, stock.py 27
      src/api 4258
      src 8354
