id: test-go
label: go test
category: test
description: Counts passing tests. A test that never ends keeps its lines.
match:
  commands: ['go test']
run:
  of: go test
  opens: '=== RUN   \S+'
  closes: '(?:ok  |FAIL)\t\S+\t.*'
  ends: '(?:ok  |FAIL|\?   )\t\S+\t.*(?:\nFAIL)?'
steps:
  - noise: go_announcements
  - count: '--- PASS: \S+ \([\d.]+s\)(?:\n +--- PASS: \S+ \([\d.]+s\))*+(?!\n +\S)'
    as: '--- PASS: {n} tests'
  - list: '\? +\t(?P<item>\S+)\t\[no test files\]'
  - list: 'go: downloading (?P<item>\S+ \S+)'
tests:
  - name: a passing run
    command: go test -v ./cart
    captured: true
    input: |
      === RUN   TestTax
      --- PASS: TestTax (0.00s)
      === RUN   TestCart
      --- PASS: TestCart (0.00s)
      === RUN   TestStock
      --- PASS: TestStock (0.00s)
      === RUN   TestPrice
      --- PASS: TestPrice (0.00s)
      === RUN   TestOrder
      === PAUSE TestOrder
      === RUN   TestRefund
      === PAUSE TestRefund
      === RUN   TestSub
      === RUN   TestSub/a
      --- PASS: TestSub (0.00s)
          --- PASS: TestSub/a (0.00s)
      === CONT  TestOrder
      --- PASS: TestOrder (0.00s)
      === CONT  TestRefund
      --- PASS: TestRefund (0.00s)
      PASS
      ok  	example.com/shop/cart	0.013s
    expected: |
      --- PASS: 7 tests
      PASS
      ok  	example.com/shop/cart	0.013s
  - name: a failing run
    command: go test -v ./till
    fails: true
    captured: true
    input: |
      === RUN   TestTax
      --- PASS: TestTax (0.00s)
      === RUN   TestCart
      --- PASS: TestCart (0.00s)
      === RUN   TestStock
      --- PASS: TestStock (0.00s)
      === RUN   TestRound
      === RUN   TestRound/up
          t_test.go:6: got 149, want 150
      === RUN   TestRound/down
      --- FAIL: TestRound (0.00s)
          --- FAIL: TestRound/up (0.00s)
          --- PASS: TestRound/down (0.00s)
      FAIL
      FAIL	example.com/shop/till	0.027s
      FAIL
    expected: |
      --- PASS: 3 tests
      === RUN   TestRound/up
          t_test.go:6: got 149, want 150
      --- FAIL: TestRound (0.00s)
          --- FAIL: TestRound/up (0.00s)
          --- PASS: TestRound/down (0.00s)
      FAIL
      FAIL	example.com/shop/till	0.027s
      FAIL
