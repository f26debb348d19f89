id: test-vitest
label: Vitest
category: test
description: Counts passing tests, and drops the rules between failures.
match:
  commands: ['vitest']
run:
  of: vitest
  opens: ' RUN +v\d.*'
  closes: '   Duration +\d.*'
steps:
  - count: ' ✓ (?P<file>\S+) > .*'
    as: ' ✓ {file}: {n} passed'
    total: ' +Tests .*?(\d+) passed.*'
  # What a test prints comes under a heading of its own, after an empty line.
  - count: '(?P<indent>   +)✓ .* \d+ms'
    as: '{indent}✓ {n} passed'
    between: [' ❯ \S+ \(\d+ tests? \| .*', '']
  - drop: '⎯{6,}\[\d+/\d+\]⎯+'
  - replace: '⎯{4,} (Failed \w+ \d+) ⎯{4,}'
    with: '⎯ \1 ⎯'
  - cutter: reports.all_but_summary
    renderer: true
  - cutter: reports.source_around
    from: standard
  - list: ' ✓ (?P<item>\S+ \(\d+ tests?\)(?: \d+m?s)?)(?!\n   )'
tests:
  - name: a passing run
    command: npx vitest run --reporter verbose good
    captured: true
    input: |2+

       RUN  v2.1.9 /home/dev/vitest

       ✓ test/good.test.js > cart > adds tax
       ✓ test/good.test.js > cart > adds cart
       ✓ test/good.test.js > cart > adds stock
       ✓ test/good.test.js > cart > adds price

       Test Files  1 passed (1)
            Tests  4 passed (4)
         Start at  05:21:16
         Duration  1.17s (transform 199ms, setup 0ms, collect 52ms, tests 15ms, environment 0ms, prepare 412ms)

    expected: |2
       RUN  v2.1.9 /home/dev/vitest

       ✓ test/good.test.js: 4 passed

       Test Files  1 passed (1)
            Tests  4 passed (4)
         Start at  05:21:16
         Duration  1.17s (transform 199ms, setup 0ms, collect 52ms, tests 15ms, environment 0ms, prepare 412ms)
  - name: a failing run
    command: npx vitest run
    fails: true
    captured: true
    input: |2+

       RUN  v2.1.9 /home/dev/vitest

       ❯ test/bad.test.js (5 tests | 1 failed) 59ms
         × till > rounds 39ms
           → expected 149 to be 150 // Object.is equality
       ✓ test/good.test.js (4 tests) 24ms

      ⎯⎯⎯⎯⎯⎯⎯ Failed Tests 1 ⎯⎯⎯⎯⎯⎯⎯

       FAIL  test/bad.test.js > till > rounds
      AssertionError: expected 149 to be 150 // Object.is equality

      - Expected
      + Received

      - 150
      + 149

       ❯ test/bad.test.js:9:19
            7|   test("rounds", () => {
            8|     const cents = 149;
            9|     expect(cents).toBe(150);
             |                   ^
           10|   });
           11| });

      ⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯[1/1]⎯

       Test Files  1 failed | 1 passed (2)
            Tests  1 failed | 8 passed (9)
         Start at  05:21:21
         Duration  2.51s (transform 202ms, setup 0ms, collect 145ms, tests 83ms, environment 14ms, prepare 684ms)

    expected: |2
       RUN  v2.1.9 /home/dev/vitest

       ❯ test/bad.test.js (5 tests | 1 failed) 59ms
         × till > rounds 39ms
           → expected 149 to be 150 // Object.is equality
       ✓ test/good.test.js (4 tests) 24ms

      ⎯ Failed Tests 1 ⎯

       FAIL  test/bad.test.js > till > rounds
      AssertionError: expected 149 to be 150 // Object.is equality

      - Expected
      + Received

      - 150
      + 149

       ❯ test/bad.test.js:9:19
            7|   test("rounds", () => {
            8|     const cents = 149;
            9|     expect(cents).toBe(150);
             |                   ^
           10|   });
           11| });


       Test Files  1 failed | 1 passed (2)
            Tests  1 failed | 8 passed (9)
         Start at  05:21:21
         Duration  2.51s (transform 202ms, setup 0ms, collect 145ms, tests 83ms, environment 14ms, prepare 684ms)
