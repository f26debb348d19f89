id: du
label: du
category: shell
description: Says a size once for the neighbours that share it.
match:
  outputTypes: [shell-du]
  commands: ['du']
steps:
  - list: '[\d.,]+[KMGT]?\t(?:\S*/)?(?P<item>[^\s/]+)'
tests:
  - name: a passing run
    command: du -a src
    captured: true
    input: |
      4	src/cart.py
      4	src/tax.py
      4	src/order.py
      4	src/b:c.py
      4	src/refund.py
      4	src/price.py
      4	src/stock.py
      32	src
    expected: |
      4	src/{cart.py tax.py order.py b:c.py refund.py price.py stock.py}
      32	src
  - name: a failing run
    command: du -s missing
    fails: true
    captured: true
    input: |
      du: cannot access 'missing': No such file or directory
    expected: |
      du: cannot access 'missing': No such file or directory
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
      27	src/api/{cart.py tax.py order.py price.py user.py stock.py}
      4258	src/api
      8354	src
