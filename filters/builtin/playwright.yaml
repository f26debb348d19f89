id: playwright
label: Playwright
category: test
description: Counts passing tests, and drops the advice on traces.
match:
  commands: ['playwright']
  patterns: ['Running \d+ tests? using \d+ worker']
steps:
  - fold: ' +(?:✓|ok) +\d+ (?P<project>\[.*?\] › )?(?P<file>[^\s:]+):\d+:\d+ › (?!.*\(retry #).*'
    as: '  ✓ {project}{file}: {n} passed'
    min: 2
  - drop: ['\[\d+/\d+\] (?:\[.*?\] › )?\S+:\d+:\d+ › .*(?=\n\[\d+/)', ' +─{20,}']
  - replace: '(.*\S) ─{8,}'
    with: '\1'
  - layout: failures.cut_code_frames
    from: standard
tests:
  - name: one failure
    command: playwright test
    input: |
      Running 3 tests using 1 worker

        ✓  1 [chromium] › cart.spec.ts:3:5 › adds an item (412ms)
        ✓  2 [chromium] › cart.spec.ts:9:5 › removes an item (380ms)
        ✘  3 [chromium] › cart.spec.ts:15:5 › pays (5.1s)

        1) [chromium] › cart.spec.ts:15:5 › pays ──────────────────────────

          Error: locator.click: Timeout 5000ms exceeded.

        1 failed
        2 passed (6.4s)
    expected: |
      Running 3 tests using 1 worker

        ✓ [chromium] › cart.spec.ts: 2 passed
        ✘  3 [chromium] › cart.spec.ts:15:5 › pays (5.1s)

        1) [chromium] › cart.spec.ts:15:5 › pays

          Error: locator.click: Timeout 5000ms exceeded.

        1 failed
        2 passed (6.4s)
