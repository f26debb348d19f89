id: shell-ls
label: ls
category: shell
description: Says the usual mode, owner and date once. Every name stays.
match:
  commands: ['ls|eza|exa']
steps:
  - layout: long_listing.fold
  - layout: paths.fold_listing
tests:
  - name: a long listing
    command: ls -l src/api
    input: |
      total 24
      -rw-r--r-- 1 root root 27 Dec 26 04:33 cart.py
      -rw-r--r-- 1 root root 27 Dec 26 04:33 order.py
      -rw-r--r-- 1 root root 27 Dec 26 04:33 price.py
      -rw-r--r-- 1 root root 27 Dec 26 04:33 stock.py
      -rw-r--r-- 1 root root 27 Dec 26 04:33 tax.py
      -rw-r--r-- 1 root root 27 Dec 26 04:33 user.py
    expected: |
      total 24
      [size and name; unless given: -rw-r--r-- root root Dec 26 04:33]
      27 cart.py
      27 order.py
      27 price.py
      27 stock.py
      27 tax.py
      27 user.py
