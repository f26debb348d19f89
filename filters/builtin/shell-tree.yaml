id: shell-tree
label: tree
category: shell
description: Indents in place of drawing, and puts a folder's files on one line.
match:
  commands: ['tree|cargo tree|uv tree|pipdeptree|(?:npm|pnpm|yarn) (?:ls|list|why)']
steps:
  - layout: trees.cut_deduped
    from: standard
  - layout: trees.flatten
tests:
  - name: folders
    command: tree src docs
    input: |
      src
      └── api
          ├── cart.py
          ├── order.py
          ├── price.py
          ├── stock.py
          ├── tax.py
          └── user.py
      docs
      └── a.md

      3 directories, 7 files
    expected: |
      src
       api
        cart.py order.py price.py stock.py tax.py user.py
      docs
      └── a.md

      3 directories, 7 files
  - name: packages
    command: npm ls mocha chokidar glob
    input: |
      shop@1.0.0 /srv/shop
      ├─┬ jest@30.5.2
      │ └─┬ @jest/core@30.5.2
      │   ├─┬ @jest/reporters@30.5.2
      │   │ └── glob@13.0.7 deduped
      │   ├─┬ @jest/transform@30.5.2
      │   │ └─┬ babel-plugin-istanbul@8.0.2
      │   │   └─┬ test-exclude@7.0.2
      │   │     └── glob@10.5.0
      │   ├─┬ jest-config@30.5.2
      │   │ └── glob@13.0.7 deduped
      │   └─┬ jest-runtime@30.5.2
      │     └── glob@13.0.7 deduped
      └─┬ mocha@12.0.3
        ├── chokidar@5.0.0
        └── glob@13.0.7
    expected: |
      shop@1.0.0 /srv/shop
       jest@30.5.2
        @jest/core@30.5.2
         @jest/reporters@30.5.2
          glob@13.0.7 deduped
         @jest/transform@30.5.2
          babel-plugin-istanbul@8.0.2
           test-exclude@7.0.2
            glob@10.5.0
         jest-config@30.5.2
          glob@13.0.7 deduped
         jest-runtime@30.5.2
          glob@13.0.7 deduped
       mocha@12.0.3
        chokidar@5.0.0 glob@13.0.7
