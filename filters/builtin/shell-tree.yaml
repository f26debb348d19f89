id: shell-tree
label: tree
category: shell
description: Indents in place of drawing, and puts a folder's files on one line.
match:
  commands: ['tree|cargo tree|uv tree|pipdeptree|(?:npm|pnpm|yarn) (?:ls|list|why)']
run:
  of: tree
  opens: '\S+(?: /.*)?\n[├└]─[─┬] .*'
  ends: '\d+ director(?:y|ies), \d+ files?|[│ ]*└── \S+@.*|npm error A complete log .*'
steps:
  - cutter: listings.deduped
    from: standard
  - layout: trees.INDENTED
tests:
  - name: a passing run
    command: tree
    captured: true
    input: |
      .
      ├── data.json
      ├── docs
      │   ├── cart.md
      │   ├── order.md
      │   ├── price.md
      │   ├── read me.md
      │   ├── refund.md
      │   ├── stock.md
      │   └── tax.md
      └── src
          ├── b:c.py
          ├── cart.py
          ├── order.py
          ├── price.py
          ├── refund.py
          ├── stock.py
          └── tax.py

      3 directories, 15 files
    expected: |
      .
       data.json
       docs
         {cart.md, order.md, price.md, read me.md, refund.md, stock.md, tax.md}
       src
         {b:c.py cart.py order.py price.py refund.py stock.py tax.py}

      3 directories, 15 files
  - name: a failing run
    command: tree src missing
    fails: true
    captured: true
    input: |
      src
      ├── b:c.py
      ├── cart.py
      ├── order.py
      ├── price.py
      ├── refund.py
      ├── stock.py
      └── tax.py
      missing  [error opening dir]

      1 directory, 7 files
    expected: |
      src
       {b:c.py cart.py order.py price.py refund.py stock.py tax.py}
      missing  [error opening dir]

      1 directory, 7 files
  - name: another passing run
    command: npm ls --all
    captured: true
    input: |+
      shop@1.0.0 /home/dev/np
      └─┬ chalk@4.1.2
        ├─┬ ansi-styles@4.3.0
        │ └─┬ color-convert@2.0.1
        │   └── color-name@1.1.4
        └─┬ supports-color@7.2.0
          └── has-flag@4.0.0

    expected: |
      shop@1.0.0 /home/dev/np
       chalk@4.1.2
        ansi-styles@4.3.0
         color-convert@2.0.1
          color-name@1.1.4
        supports-color@7.2.0
         has-flag@4.0.0
