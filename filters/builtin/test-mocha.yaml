id: test-mocha
label: Mocha and Bun
category: test
description: Counts passing tests.
match:
  commands: ['mocha|bun test']
run:
  of: bun test
  opens: 'bun test v\d.*'
  closes: 'Ran \d+ tests? across .*'
steps:
  - count: '(?P<indent> +)[✓✔√] .*'
    as: '{indent}✔ {n} passed'
    total: '  (\d+) passing \(.*\)'
  - count: '\(pass\) .*'
    as: '(pass) {n} tests'
    total: ' *(\d+) pass'
tests:
  - name: a passing run
    command: npx mocha test/good.test.js
    captured: true
    input: |2+


        cart
          ✔ adds tax
          ✔ adds cart
          ✔ adds stock
          ✔ adds price


        4 passing (25ms)

    expected: |2
        cart
          ✔ 4 passed


        4 passing (25ms)
  - name: a failing run
    command: npx mocha
    fails: true
    captured: true
    input: |2+


        till
          ✔ adds tax
          ✔ adds cart
          ✔ adds stock
          ✔ adds price
          1) rounds

        cart
          ✔ adds tax
          ✔ adds cart
          ✔ adds stock
          ✔ adds price


        8 passing (56ms)
        1 failing

        1) till
             rounds:

            AssertionError [ERR_ASSERTION]: 149 == 150
            + expected - actual

            -149
            +150
            
            at Object.toBe (test/bad.test.js:1:54)
            at Context.<anonymous> (test/bad.test.js:9:19)
            at process.processImmediate (node:internal/timers:483:21)



    expected: |2
        till
          ✔ 4 passed
          1) rounds

        cart
          ✔ 4 passed


        8 passing (56ms)
        1 failing

        1) till
             rounds:

            AssertionError [ERR_ASSERTION]: 149 == 150
            + expected - actual

            -149
            +150
            
            at Object.toBe (test/bad.test.js:1:54)
            at Context.<anonymous> (test/bad.test.js:9:19)
            at process.processImmediate (node:internal/timers:483:21)
