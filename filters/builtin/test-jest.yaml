id: test-jest
label: Jest
category: test
description: Counts passing tests, and prints equal failures once. Cuts leave out the source around a failing line.
match:
  commands: ['jest|react-scripts test']
  patterns: ['Test Suites: ', ' ?(?:PASS|FAIL) +\S+\.[jt]sx?\b']
steps:
  - layout: passes.summary_alone
    from: minimal
    renderer: true
  - layout: passes.count_ticks
  - fold: ' ?PASS +(?P<item>\S+)(?: \([\d.]+ m?s\))?(?!\n+ )'
    as: 'PASS {items}'
    per: run
  - layout: failures.merge
  - layout: failures.cut_code_frames
    from: standard
  - replace: '(Test Suites:|Tests:|Snapshots:|Time:) +(.*)'
    with: '\1 \2'
tests:
  - name: one failure
    command: jest --verbose
    input: |
      FAIL test/cart.test.js
        ✓ adds an item (2 ms)
        ✓ removes an item (1 ms)
        ✓ empties the cart
        ✕ totals (2 ms)

        ● totals

          expect(received).toBe(expected) // Object.is equality

          Expected: 3
          Received: 2

            3 | test('removes an item',()=>{});
            4 | test('empties the cart',()=>{});
          > 5 | test('totals',()=>{ expect(2).toBe(3) });
              |                               ^
            6 |

            at Object.toBe (test/cart.test.js:5:31)

      Test Suites: 1 failed, 1 total
      Tests:       1 failed, 3 passed, 4 total
      Snapshots:   0 total
      Time:        0.574 s
      Ran all test suites matching test/cart.
    expected: |
      FAIL test/cart.test.js
        ✓ 3 passed
        ✕ totals (2 ms)

        ● totals

          expect(received).toBe(expected) // Object.is equality

          Expected: 3
          Received: 2

            3 | test('removes an item',()=>{});
            4 | test('empties the cart',()=>{});
          > 5 | test('totals',()=>{ expect(2).toBe(3) });
              |                               ^
            6 |

            at Object.toBe (test/cart.test.js:5:31)

      Test Suites: 1 failed, 1 total
      Tests: 1 failed, 3 passed, 4 total
      Snapshots: 0 total
      Time: 0.574 s
      Ran all test suites matching test/cart.
  - name: one failure, with cuts
    command: jest --verbose
    intensity: standard
    input: |
      FAIL test/cart.test.js
        ✓ adds an item (2 ms)
        ✓ removes an item (1 ms)
        ✓ empties the cart
        ✕ totals (2 ms)

        ● totals

          expect(received).toBe(expected) // Object.is equality

          Expected: 3
          Received: 2

            3 | test('removes an item',()=>{});
            4 | test('empties the cart',()=>{});
          > 5 | test('totals',()=>{ expect(2).toBe(3) });
              |                               ^
            6 |

            at Object.toBe (test/cart.test.js:5:31)

      Test Suites: 1 failed, 1 total
      Tests:       1 failed, 3 passed, 4 total
      Snapshots:   0 total
      Time:        0.574 s
      Ran all test suites matching test/cart.
    expected: |
      FAIL test/cart.test.js
        ✓ 3 passed
        ✕ totals (2 ms)

        ● totals

          expect(received).toBe(expected) // Object.is equality

          Expected: 3
          Received: 2

          > 5 | test('totals',()=>{ expect(2).toBe(3) });
      [3 lines around it omitted]

            at Object.toBe (test/cart.test.js:5:31)

      Test Suites: 1 failed, 1 total
      Tests: 1 failed, 3 passed, 4 total
      Snapshots: 0 total
      Time: 0.574 s
      Ran all test suites matching test/cart.
  - name: passing, in colour
    command: jest --verbose --colors
    input: "\e[0m\e[7m\e[1m\e[32m PASS \e[39m\e[22m\e[27m\e[0m \e[2mtest/\e[22m\e[1mcart.test.js\e[22m\n\
      \  \e[32m✓\e[39m \e[2madds an item (10 ms)\e[22m\n\
      \  \e[32m✓\e[39m \e[2mremoves an item\e[22m\n\
      \  \e[32m✓\e[39m \e[2mempties the cart\e[22m\n\
      \  \e[33m○\e[39m \e[2mskipped totals\e[22m\n\
      \n\
      \e[1mTest Suites: \e[22m\e[1m\e[32m1 passed\e[39m\e[22m, 1 total\n\
      \e[1mTests:       \e[22m\e[1m\e[33m1 skipped\e[39m\e[22m, \e[1m\e[32m3 passed\e[39m\e[22m, 4 total\n\
      \e[1mSnapshots:   \e[22m0 total\n\
      \e[1mTime:\e[22m        0.376 s, estimated 1 s\n\
      \e[2mRan all test suites\e[22m\e[2m matching \e[22mtest/cart\e[2m with tests matching \e[22m\"item|empties\"\e[2m.\e[22m\n\
      "
    expected: |2
       PASS  test/cart.test.js
        ✓ 3 passed
        ○ skipped totals

      Test Suites: 1 passed, 1 total
      Tests: 1 skipped, 3 passed, 4 total
      Snapshots: 0 total
      Time: 0.376 s, estimated 1 s
      Ran all test suites matching test/cart with tests matching "item|empties".
  - name: a suite that does not compile
    command: jest
    input: |
      PASS test/cart.test.js
      FAIL test/tax.test.js
        ● Test suite failed to run

          SyntaxError: /srv/shop/tax.js: Unexpected token (3:9)

      Test Suites: 1 failed, 1 passed, 2 total
      Tests:       4 passed, 4 total
    expected: |
      PASS test/cart.test.js
      FAIL test/tax.test.js
        ● Test suite failed to run

          SyntaxError: /srv/shop/tax.js: Unexpected token (3:9)

      Test Suites: 1 failed, 1 passed, 2 total
      Tests: 4 passed, 4 total
