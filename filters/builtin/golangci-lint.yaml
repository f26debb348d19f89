id: golangci-lint
label: golangci-lint
category: build
description: Says each finding once above its places.
match:
  commands: ['golangci-lint|go vet|go build|staticcheck']
steps:
  - noise: source_marks
  - cutter: diagnostics.common
  - layout: diagnostics.BY_MESSAGE
tests:
  - name: a passing run
    command: golangci-lint run ./cart
    captured: true
    input: |
      0 issues.
    expected: |
      0 issues.
  - name: a failing run
    command: golangci-lint run ./lint
    fails: true
    captured: true
    input: |
      lint/l.go:6:11: Error return value of `os.Remove` is not checked (errcheck)
      	os.Remove("tax")
      	         ^
      lint/l.go:10:11: Error return value of `os.Remove` is not checked (errcheck)
      	os.Remove("cart")
      	         ^
      lint/l.go:14:11: Error return value of `os.Remove` is not checked (errcheck)
      	os.Remove("stock")
      	         ^
      3 issues:
      * errcheck: 3
    expected: |
      Error return value of `os.Remove` is not checked (errcheck)
       at lint/l.go:6:11
      	os.Remove("tax")
       at lint/l.go:10:11
      	os.Remove("cart")
       at lint/l.go:14:11
      	os.Remove("stock")
      3 issues:
      * errcheck: 3
