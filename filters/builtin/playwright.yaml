id: playwright
label: Playwright
category: test
description: Counts passing tests.
match:
  commands: ['playwright test']
run:
  of: playwright test
  opens: 'Running \d+ tests? using \d+ workers?.*'
  closes: '  \d+ passed \(\S+\)'
steps:
  - count: '  (?:✓|ok) +\d+ (?P<project>\[.*?\] › )?(?P<file>[^\s:]+):\d+:\d+ › (?!.*\(retry #).*'
    as: '  ✓ {project}{file}: {n} passed'
    total: '  (\d+) passed \(\S+\)'
  - replace: '( +(?:\d+\) )?(?:\[.*?\] › )?\S+:\d+:\d+ › .*\S) ─{8,}'
    with: '\1'
  - cutter: reports.source_around
    from: standard
tests:
  - name: a passing run
    command: npx playwright test good
    captured: true
    input: |2

      Running 4 tests using 1 worker

        ✓  1 good.spec.js:2:1 › adds tax (29ms)
        ✓  2 good.spec.js:3:1 › adds cart (32ms)
        ✓  3 good.spec.js:4:1 › adds stock (11ms)
        ✓  4 good.spec.js:5:1 › adds price (29ms)

        4 passed (4.7s)
    expected: |
      Running 4 tests using 1 worker

        ✓ good.spec.js: 4 passed

        4 passed (4.7s)
  - name: a failing run
    command: npx playwright test bad
    fails: true
    captured: true
    input: |2

      Running 4 tests using 1 worker

        ✓  1 bad.spec.js:2:1 › adds tax (6ms)
        ✓  2 bad.spec.js:3:1 › adds cart (1ms)
        ✓  3 bad.spec.js:4:1 › adds stock (1ms)
        ✘  4 bad.spec.js:5:1 › rounds (19ms)


        1) bad.spec.js:5:1 › rounds ──────────────────────────────────────────────────────────────────────

          Error: expect(received).toBe(expected) // Object.is equality

          Expected: 150
          Received: 149

            5 | test("rounds", () => {
            6 |   const cents = 149;
          > 7 |   expect(cents).toBe(150);
              |                 ^
            8 | });
            9 |
              at /home/dev/pw/bad.spec.js:7:17

          Error Context: test-results/bad-rounds/error-context.md

        1 failed
          bad.spec.js:5:1 › rounds ───────────────────────────────────────────────────────────────────────
        3 passed (4.6s)
    expected: |
      Running 4 tests using 1 worker

        ✓ bad.spec.js: 3 passed
        ✘  4 bad.spec.js:5:1 › rounds (19ms)


        1) bad.spec.js:5:1 › rounds

          Error: expect(received).toBe(expected) // Object.is equality

          Expected: 150
          Received: 149

            5 | test("rounds", () => {
            6 |   const cents = 149;
          > 7 |   expect(cents).toBe(150);
              |                 ^
            8 | });
            9 |
              at /home/dev/pw/bad.spec.js:7:17

          Error Context: test-results/bad-rounds/error-context.md

        1 failed
          bad.spec.js:5:1 › rounds
        3 passed (4.6s)
