id: test-go
label: go test
category: test
description: Counts passing tests, and prints equal failures once.
match:
  commands: ['go test|gotestsum']
  patterns: ['=== RUN ', ' *--- (?:PASS|FAIL): ', 'ok  \t\S+\t']
steps:
  # A line that announces a test stays only if that test's own output follows it.
  - drop: '=== (?:RUN|PAUSE|CONT|NAME) +\S+(?=\n(?:=== |--- (?:PASS|FAIL|SKIP)))'
  - fold: '(?P<indent> *)--- PASS: \S+ \([\d.]+s\)(?:\n(?P=indent) +--- PASS: .*)*+(?!\n(?P=indent) +\S)'
    as: '{indent}--- PASS: {n} test(s)'
    per: run
    min: 2
  - fold: '\? +\t(?P<item>\S+)\t\[no test files\]'
    as: 'no test files: {items}'
    min: 2
  - fold: 'go: downloading (?P<item>\S+ \S+)'
    as: 'go: downloading {items}'
    per: run
  - layout: failures.merge
tests:
  - name: one failure
    command: go test -v ./...
    input: |
      === RUN   TestAdds
      --- PASS: TestAdds (0.00s)
      === RUN   TestRemoves
      --- PASS: TestRemoves (0.00s)
      === RUN   TestEmpties
      --- PASS: TestEmpties (0.00s)
      === RUN   TestTotals
          a_test.go:6: fee is 1
          a_test.go:6: got 8, want 7
      --- FAIL: TestTotals (0.00s)
      FAIL
      FAIL	example.com/shop	0.004s
      FAIL
    expected: |
      --- PASS: 3 tests
      === RUN   TestTotals
          a_test.go:6: fee is 1
          a_test.go:6: got 8, want 7
      --- FAIL: TestTotals (0.00s)
      FAIL
      FAIL	example.com/shop	0.004s
      FAIL
