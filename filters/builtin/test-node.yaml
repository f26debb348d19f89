id: test-node
label: node --test and TAP
category: test
description: Counts passing tests.
match:
  commands: ['node(?: --[\w-]+(?:=\S+)?)* --test']
run:
  of: node --test
  opens: 'TAP version \d+|▶ \S.*'
  closes: '[#ℹ] duration_ms [\d.]+'
steps:
  - count: '(?P<indent> *)(?:# Subtest: .*\n *)?ok \d+ (?!.*# (?i:skip|todo)).*\n +---\n +duration_ms: \S+(?:\n +type: .test.)?\n +\.\.\.'
    as: '{indent}{n} ok'
    min: 1
    total: '# pass (\d+)'
  - replace: ' *# Subtest: (.*)\n( *not ok \d+ - \1)'
    with: '\2'
  # Newer versions tick a suite too, at its end.
  - count: '(?P<indent> +)✔ .* \([\d.]+ms\)'
    as: '{indent}✔ {n} passed'
    total: 'ℹ pass (\d+)'
  - count: '(?P<indent> *)✔ .* \([\d.]+ms\)'
    as: '{indent}✔ {n} passed'
    total: 'ℹ pass (\d+)'
tests:
  - name: a passing run
    command: node --test --test-reporter spec test/good.test.js
    captured: true
    input: |
      ▶ cart
        ✔ adds tax (2.319483ms)
        ✔ adds cart (4.562196ms)
        ✔ adds stock (0.656524ms)
        ✔ adds price (0.403349ms)
      ✔ cart (15.058421ms)
      ℹ tests 4
      ℹ suites 1
      ℹ pass 4
      ℹ fail 0
      ℹ cancelled 0
      ℹ skipped 0
      ℹ todo 0
      ℹ duration_ms 641.486942
    expected: |
      ▶ cart
        ✔ 4 passed
      ✔ cart (15.058421ms)
      ℹ tests 4
      ℹ suites 1
      ℹ pass 4
      ℹ fail 0
      ℹ cancelled 0
      ℹ skipped 0
      ℹ todo 0
      ℹ duration_ms 641.486942
  - name: a failing run
    command: node --test --test-reporter tap test/bad.test.js
    fails: true
    captured: true
    input: |
      TAP version 13
      # Subtest: till
          # Subtest: adds tax
          ok 1 - adds tax
            ---
            duration_ms: 3.136423
            ...
          # Subtest: adds cart
          ok 2 - adds cart
            ---
            duration_ms: 1.021231
            ...
          # Subtest: adds stock
          ok 3 - adds stock
            ---
            duration_ms: 0.624502
            ...
          # Subtest: adds price
          ok 4 - adds price
            ---
            duration_ms: 0.548161
            ...
          # Subtest: rounds
          not ok 5 - rounds
            ---
            duration_ms: 3.890821
            location: '/home/dev/node/test/bad.test.js:7:3'
            failureType: 'testCodeFailure'
            error: '149 == 150'
            code: 'ERR_ASSERTION'
            name: 'AssertionError'
            expected: 150
            actual: 149
            operator: '=='
            stack: |-
              Object.toBe (/home/dev/node/test/bad.test.js:1:83)
              TestContext.<anonymous> (/home/dev/node/test/bad.test.js:9:19)
              Test.runInAsyncScope (node:async_hooks:206:9)
              Test.run (node:internal/test_runner/test:796:25)
              Suite.processPendingSubtests (node:internal/test_runner/test:526:18)
              Test.postRun (node:internal/test_runner/test:889:19)
              Test.run (node:internal/test_runner/test:835:12)
              async Suite.processPendingSubtests (node:internal/test_runner/test:526:7)
            ...
          1..5
      not ok 1 - till
        ---
        duration_ms: 18.296217
        type: 'suite'
        location: '/home/dev/node/test/bad.test.js:2:1'
        failureType: 'subtestsFailed'
        error: '1 subtest failed'
        code: 'ERR_TEST_FAILURE'
        ...
      1..1
      # tests 5
      # suites 1
      # pass 4
      # fail 1
      # cancelled 0
      # skipped 0
      # todo 0
      # duration_ms 671.945199
    expected: |
      TAP version 13
      # Subtest: till
          4 ok
          not ok 5 - rounds
            ---
            duration_ms: 3.890821
            location: '/home/dev/node/test/bad.test.js:7:3'
            failureType: 'testCodeFailure'
            error: '149 == 150'
            code: 'ERR_ASSERTION'
            name: 'AssertionError'
            expected: 150
            actual: 149
            operator: '=='
            stack: |-
              Object.toBe (/home/dev/node/test/bad.test.js:1:83)
              TestContext.<anonymous> (/home/dev/node/test/bad.test.js:9:19)
              Test.runInAsyncScope (node:async_hooks:206:9)
              Test.run (node:internal/test_runner/test:796:25)
              Suite.processPendingSubtests (node:internal/test_runner/test:526:18)
              Test.postRun (node:internal/test_runner/test:889:19)
              Test.run (node:internal/test_runner/test:835:12)
              async Suite.processPendingSubtests (node:internal/test_runner/test:526:7)
            ...
          1..5
      not ok 1 - till
        ---
        duration_ms: 18.296217
        type: 'suite'
        location: '/home/dev/node/test/bad.test.js:2:1'
        failureType: 'subtestsFailed'
        error: '1 subtest failed'
        code: 'ERR_TEST_FAILURE'
        ...
      1..1
      # tests 5
      # suites 1
      # pass 4
      # fail 1
      # cancelled 0
      # skipped 0
      # todo 0
      # duration_ms 671.945199
