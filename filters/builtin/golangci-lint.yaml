id: golangci-lint
label: golangci-lint
category: build
description: Says each finding once above its places.
match:
  commands: ['golangci-lint|go vet|go build|staticcheck']
steps:
  - layout: diagnostics.group
tests:
  - name: one finding in two places
    command: golangci-lint run
    input: |
      cart.go:12:9: Error return value of `file.Close` is not checked (errcheck)
      	file.Close()
      	          ^
      tax.go:40:9: Error return value of `file.Close` is not checked (errcheck)
      	file.Close()
      	          ^
      2 issues:
    expected: |
      Error return value of `file.Close` is not checked (errcheck)
       at cart.go:12:9, tax.go:40:9
      	file.Close()
      2 issues:
