id: test-node
label: node --test and TAP
category: test
description: Counts passing tests.
match:
  commands: ['node --test|tap']
  patterns: ['TAP version \d', 'ℹ (?:tests|pass) \d', ' *# Subtest: ']
steps:
  - fold: '(?P<indent> *)(?:# Subtest: .*\n *)?ok \d+ (?!.*# (?i:skip|todo)).*(?:\n +---\n +duration_ms: \S+(?:\n +type: .test.)?\n +\.\.\.)?(?!\n +---)'
    as: '{indent}{n} ok'
    per: run
    min: 1
  - replace: ' *# Subtest: (.*)\n( *not ok \d+ - \1)'
    with: '\2'
  - cut: ' +(?:duration_ms: [\d.]+|type: .(?:suite|test).|failureType: .*|code: .ERR_TEST_FAILURE.|---|\.\.\.)'
    as: line(s) of timings and types
    if: 'TAP version .*| *not ok \d.*'
    from: standard
  - layout: passes.count_ticks
  - layout: traces.cut_library_frames
    from: minimal
tests:
  - name: TAP
    command: node --test
    input: |
      TAP version 13
      # Subtest: adds an item
      ok 1 - adds an item
        ---
        duration_ms: 1.530193
        ...
      # Subtest: removes an item
      ok 2 - removes an item
        ---
        duration_ms: 0.22739
        ...
      # Subtest: empties the cart
      ok 3 - empties the cart
        ---
        duration_ms: 0.106399
        ...
      # Subtest: totals
      not ok 4 - totals
        ---
        duration_ms: 12.69931
        location: '/srv/shop/n/cart.test.js:5:1'
        failureType: 'testCodeFailure'
        error: 'no price'
        code: 'ERR_TEST_FAILURE'
        stack: |-
          TestContext.<anonymous> (/srv/shop/n/cart.test.js:5:27)
          Test.runInAsyncScope (node:async_hooks:206:9)
          Test.run (node:internal/test_runner/test:796:25)
          Test.processPendingSubtests (node:internal/test_runner/test:526:18)
          Test.postRun (node:internal/test_runner/test:889:19)
          Test.run (node:internal/test_runner/test:835:12)
          async Test.processPendingSubtests (node:internal/test_runner/test:526:7)
        ...
      1..4
      # tests 4
      # suites 0
      # pass 3
      # fail 1
      # cancelled 0
      # skipped 0
      # todo 0
      # duration_ms 289.701901
    expected: |
      TAP version 13
      3 ok
      not ok 4 - totals
        ---
        duration_ms: 12.69931
        location: '/srv/shop/n/cart.test.js:5:1'
        failureType: 'testCodeFailure'
        error: 'no price'
        code: 'ERR_TEST_FAILURE'
        stack: |-
          TestContext.<anonymous> (/srv/shop/n/cart.test.js:5:27)
          Test.runInAsyncScope (node:async_hooks:206:9)
          Test.run (node:internal/test_runner/test:796:25)
          Test.processPendingSubtests (node:internal/test_runner/test:526:18)
          Test.postRun (node:internal/test_runner/test:889:19)
          Test.run (node:internal/test_runner/test:835:12)
          async Test.processPendingSubtests (node:internal/test_runner/test:526:7)
        ...
      1..4
      # tests 4
      # suites 0
      # pass 3
      # fail 1
      # cancelled 0
      # skipped 0
      # todo 0
      # duration_ms 289.701901
  - name: the spec reporter, with cuts
    command: node --test
    intensity: standard
    input: |
      ✔ adds an item (1.37369ms)
      ✔ removes an item (0.255141ms)
      ✔ empties the cart (0.172187ms)
      ✖ totals (0.356071ms)
        Error: no price
            at TestContext.<anonymous> (/srv/shop/n/cart.test.js:5:27)
            at Test.runInAsyncScope (node:async_hooks:206:9)
            at Test.run (node:internal/test_runner/test:796:25)
            at Test.processPendingSubtests (node:internal/test_runner/test:526:18)
            at Test.postRun (node:internal/test_runner/test:889:19)
            at Test.run (node:internal/test_runner/test:835:12)
            at async Test.processPendingSubtests (node:internal/test_runner/test:526:7)

      ℹ tests 4
      ℹ suites 0
      ℹ pass 3
      ℹ fail 1
      ℹ cancelled 0
      ℹ skipped 0
      ℹ todo 0
      ℹ duration_ms 226.31426

      ✖ failing tests:

      test at n/cart.test.js:5:1
      ✖ totals (0.356071ms)
        Error: no price
            at TestContext.<anonymous> (/srv/shop/n/cart.test.js:5:27)
            at Test.runInAsyncScope (node:async_hooks:206:9)
            at Test.run (node:internal/test_runner/test:796:25)
            at Test.processPendingSubtests (node:internal/test_runner/test:526:18)
            at Test.postRun (node:internal/test_runner/test:889:19)
            at Test.run (node:internal/test_runner/test:835:12)
            at async Test.processPendingSubtests (node:internal/test_runner/test:526:7)
    expected: |
      ✓ 3 passed
      ✖ totals (0.356071ms)
        Error: no price
            at TestContext.<anonymous> (/srv/shop/n/cart.test.js:5:27)
            at Test.runInAsyncScope (node:async_hooks:206:9)
      [5 library frames omitted]

      ℹ tests 4
      ℹ suites 0
      ℹ pass 3
      ℹ fail 1
      ℹ cancelled 0
      ℹ skipped 0
      ℹ todo 0
      ℹ duration_ms 226.31426

      ✖ failing tests:

      test at n/cart.test.js:5:1
      ✖ totals (0.356071ms)
        Error: no price
            at TestContext.<anonymous> (/srv/shop/n/cart.test.js:5:27)
            at Test.runInAsyncScope (node:async_hooks:206:9)
      [5 library frames omitted]
