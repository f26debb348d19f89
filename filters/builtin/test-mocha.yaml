id: test-mocha
label: Mocha and Bun
category: test
description: Counts passing tests.
match:
  commands: ['mocha|bun test|ava']
  patterns: [' +\d+ passing \(', '\(pass\) ', 'bun test v\d']
steps:
  - layout: passes.count_ticks
  - fold: '\(pass\) .*'
    as: '(pass) {n} tests'
    per: run
tests:
  - name: one failure
    command: mocha
    input: |2


        ✔ adds an item
        ✔ removes an item
        ✔ empties the cart
        1) totals

        3 passing (8ms)
        1 failing

        1) totals:
           Error: no price
            at Context.<anonymous> (m/cart.test.js:5:27)
            at process.processImmediate (node:internal/timers:483:21)
    expected: |2
        ✓ 3 passed
        1) totals

        3 passing (8ms)
        1 failing

        1) totals:
           Error: no price
            at Context.<anonymous> (m/cart.test.js:5:27)
            at process.processImmediate (node:internal/timers:483:21)
