id: shell-ls
label: ls
category: shell
description: Says the usual mode, owner and date once. Every name stays.
match:
  commands: ['ls']
run:
  of: ls -l
  opens: 'total \d\S*\n[-dl][-rwxsStT]{9}.*'
  ends: '[-dl][-rwxsStT]{9}.*'
steps:
  - cutter: listings.sizes_and_dates
    from: standard
  - layout: long_listing.USUAL_ONCE
  - layout: lists.PATHS
tests:
  - name: a passing run
    command: ls -la docs
    captured: true
    input: |
      total 36
      drwxr-xr-x 2 root root 4096 Dec 29 05:20 .
      drwxr-xr-x 4 root root 4096 Dec 29 05:20 ..
      -rw-r--r-- 1 root root    4 Dec 29 05:20 cart.md
      -rw-r--r-- 1 root root    4 Dec 29 05:20 order.md
      -rw-r--r-- 1 root root    4 Dec 29 05:20 price.md
      -rw-r--r-- 1 root root    6 Dec 29 05:20 read me.md
      -rw-r--r-- 1 root root    4 Dec 29 05:20 refund.md
      -rw-r--r-- 1 root root    4 Dec 29 05:20 stock.md
      -rw-r--r-- 1 root root    4 Dec 29 05:20 tax.md
    expected: |
      total 36
      [9 entries: size and name. Unless given: -rw-r--r-- 1 root root Dec 29 05:20]
      drwxr-xr-x 2 4096 .
      drwxr-xr-x 4 4096 ..
      4 cart.md
      4 order.md
      4 price.md
      6 read me.md
      4 refund.md
      4 stock.md
      4 tax.md
  - name: a failing run
    command: ls docs missing
    fails: true
    captured: true
    input: |
      ls: cannot access 'missing': No such file or directory
      docs:
      cart.md
      order.md
      price.md
      read me.md
      refund.md
      stock.md
      tax.md
    expected: |
      ls: cannot access 'missing': No such file or directory
      docs:
      cart.md
      order.md
      price.md
      read me.md
      refund.md
      stock.md
      tax.md
