id: build-eslint
label: ESLint
category: build
description: Says each problem once above its places.
match:
  commands: ['eslint|next lint|stylelint']
run:
  of: eslint
  opens: '\S+\.\w+\n +\d+:\d+ +(?:error|warning)  .*'
  ends: '✖ \d+ problems? \(.*\)|  \d+ errors? and \d+ warnings? potentially fixable .*'
steps:
  - cutter: diagnostics.common
  - layout: diagnostics.BY_MESSAGE
tests:
  - name: a passing run
    command: 'npx eslint src/tax.js --rule "no-var: warn"'
    captured: true
    input: |2+

      /home/dev/web/src/tax.js
        1:1   warning  Unexpected var, use let or const instead  no-var
        2:11  warning  Expected '===' and instead saw '=='       eqeqeq

      ✖ 2 problems (0 errors, 2 warnings)
        0 errors and 1 warning potentially fixable with the `--fix` option.

    expected: |
      /home/dev/web/src/tax.js
        1:1   warning  Unexpected var, use let or const instead  no-var
        2:11  warning  Expected '===' and instead saw '=='       eqeqeq

      ✖ 2 problems (0 errors, 2 warnings)
        0 errors and 1 warning potentially fixable with the `--fix` option.
  - name: a failing run
    command: npx eslint src
    fails: true
    captured: true
    input: |2+

      /home/dev/web/src/cart.js
        1:1   error    Unexpected var, use let or const instead  no-var
        2:11  warning  Expected '===' and instead saw '=='       eqeqeq

      /home/dev/web/src/price.js
        1:1   error    Unexpected var, use let or const instead  no-var
        2:11  warning  Expected '===' and instead saw '=='       eqeqeq

      /home/dev/web/src/stock.js
        1:1   error    Unexpected var, use let or const instead  no-var
        2:11  warning  Expected '===' and instead saw '=='       eqeqeq

      /home/dev/web/src/tax.js
        1:1   error    Unexpected var, use let or const instead  no-var
        2:11  warning  Expected '===' and instead saw '=='       eqeqeq

      ✖ 8 problems (4 errors, 4 warnings)
        4 errors and 0 warnings potentially fixable with the `--fix` option.

    expected: |
      error Unexpected var, use let or const instead no-var
       at /home/dev/web/src/cart.js:1:1, /home/dev/web/src/price.js:1:1, /home/dev/web/src/stock.js:1:1, /home/dev/web/src/tax.js:1:1
      warning Expected '===' and instead saw '==' eqeqeq
       at /home/dev/web/src/cart.js:2:11, /home/dev/web/src/price.js:2:11, /home/dev/web/src/stock.js:2:11, /home/dev/web/src/tax.js:2:11

      ✖ 8 problems (4 errors, 4 warnings)
        4 errors and 0 warnings potentially fixable with the `--fix` option.
