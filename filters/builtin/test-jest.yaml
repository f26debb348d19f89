id: test-jest
label: Jest
category: test
description: Counts passing tests, and prints equal failures once. Cuts leave out the source around a failing line.
match:
  commands: ['jest|react-scripts test']
run:
  of: jest
  opens: ' ?(?:PASS|FAIL) +\S+\.[cm]?[jt]sx?(?: \(.*\))?'
  closes: 'Tests: +\d.* total(?:\nSnapshots: .*)?(?:\nTime: .*)?(?:\nRan all test suites.*)?'
steps:
  - count: '(?P<indent> +)[✓√] .*'
    as: '{indent}✓ {n} passed'
    total: 'Tests: .*?(\d+) passed, \d+ total'
  - cutter: reports.all_but_summary
    renderer: true
  - cutter: reports.source_around
    from: standard
  - list: ' ?PASS +(?P<item>\S+(?: \([\d.]+ m?s\))?)(?!\n+ )'
  - layout: reports.ONCE
tests:
  - name: a passing run
    command: npx jest --verbose good
    captured: true
    input: |
      PASS test/good.test.js
        cart
          ✓ adds tax (5 ms)
          ✓ adds cart (1 ms)
          ✓ adds stock (2 ms)
          ✓ adds price (1 ms)

      Test Suites: 1 passed, 1 total
      Tests:       4 passed, 4 total
      Snapshots:   0 total
      Time:        1.289 s
      Ran all test suites matching /good/i.
    expected: |
      PASS test/good.test.js
        cart
          ✓ 4 passed

      Test Suites: 1 passed, 1 total
      Tests:       4 passed, 4 total
      Snapshots:   0 total
      Time:        1.289 s
      Ran all test suites matching /good/i.
  - name: a failing run
    command: npx jest --verbose bad
    fails: true
    captured: true
    input: |
      FAIL test/bad.test.js
        till
          ✓ adds tax (4 ms)
          ✓ adds cart (1 ms)
          ✓ adds stock (1 ms)
          ✓ adds price (1 ms)
          ✕ rounds (5 ms)

        ● till › rounds

          expect(received).toBe(expected) // Object.is equality

          Expected: 150
          Received: 149

             6 |   test("rounds", () => {
             7 |     const cents = 149;
          >  8 |     expect(cents).toBe(150);
               |                   ^
             9 |   });
            10 | });
            11 |

            at Object.toBe (test/bad.test.js:8:19)

      Test Suites: 1 failed, 1 total
      Tests:       1 failed, 4 passed, 5 total
      Snapshots:   0 total
      Time:        0.788 s
      Ran all test suites matching /bad/i.
    expected: |
      FAIL test/bad.test.js
        till
          ✓ 4 passed
          ✕ rounds (5 ms)

        ● till › rounds

          expect(received).toBe(expected) // Object.is equality

          Expected: 150
          Received: 149

             6 |   test("rounds", () => {
             7 |     const cents = 149;
          >  8 |     expect(cents).toBe(150);
               |                   ^
             9 |   });
            10 | });
            11 |

            at Object.toBe (test/bad.test.js:8:19)

      Test Suites: 1 failed, 1 total
      Tests:       1 failed, 4 passed, 5 total
      Snapshots:   0 total
      Time:        0.788 s
      Ran all test suites matching /bad/i.
  - name: source is cut
    command: npx jest --verbose bad
    fails: true
    captured: true
    intensity: standard
    input: |
      FAIL test/bad.test.js
        till
          ✓ adds tax (4 ms)
          ✓ adds cart (1 ms)
          ✓ adds stock (1 ms)
          ✓ adds price (1 ms)
          ✕ rounds (5 ms)

        ● till › rounds

          expect(received).toBe(expected) // Object.is equality

          Expected: 150
          Received: 149

             6 |   test("rounds", () => {
             7 |     const cents = 149;
          >  8 |     expect(cents).toBe(150);
               |                   ^
             9 |   });
            10 | });
            11 |

            at Object.toBe (test/bad.test.js:8:19)

      Test Suites: 1 failed, 1 total
      Tests:       1 failed, 4 passed, 5 total
      Snapshots:   0 total
      Time:        0.788 s
      Ran all test suites matching /bad/i.
    expected: |
      FAIL test/bad.test.js
        till
          ✓ 4 passed
          ✕ rounds (5 ms)

        ● till › rounds

          expect(received).toBe(expected) // Object.is equality

          Expected: 150
          Received: 149

          >  8 |     expect(cents).toBe(150);
      [5 lines around it omitted]

            at Object.toBe (test/bad.test.js:8:19)

      Test Suites: 1 failed, 1 total
      Tests:       1 failed, 4 passed, 5 total
      Snapshots:   0 total
      Time:        0.788 s
      Ran all test suites matching /bad/i.
