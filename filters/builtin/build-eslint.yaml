id: build-eslint
label: ESLint
category: build
description: Says each problem once above its places.
match:
  commands: ['eslint|next lint|stylelint']
  patterns: ['✖ \d+ problems? \(']
steps:
  - layout: diagnostics.group
tests:
  - name: two files
    command: eslint src
    input: |2

      /srv/shop/src/a.js
        1:1  error    Unexpected var, use let or const instead  no-var
        2:1  error    Unexpected var, use let or const instead  no-var
        3:7  warning  Expected '===' and instead saw '=='       eqeqeq

      /srv/shop/src/b.js
        1:1  error    Unexpected var, use let or const instead  no-var
        2:1  error    Unexpected var, use let or const instead  no-var
        3:7  warning  Expected '===' and instead saw '=='       eqeqeq

      ✖ 6 problems (4 errors, 2 warnings)
        4 errors and 0 warnings potentially fixable with the `--fix` option.
    expected: |
      [under /srv/shop/]
      error Unexpected var, use let or const instead no-var
       at src/a.js 1:1 2:1, src/b.js 1:1 2:1
      warning Expected '===' and instead saw '==' eqeqeq
       at src/a.js 3:7, src/b.js 3:7

      ✖ 6 problems (4 errors, 2 warnings)
        4 errors and 0 warnings potentially fixable with the `--fix` option.
