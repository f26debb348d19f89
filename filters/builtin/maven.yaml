id: maven
label: Maven
category: build
description: Counts downloads and passing test classes, and drops empty lines and rules.
match:
  commands: ['mvnw?']
  patterns: ['\[INFO\] (?:Scanning for projects|BUILD )']
steps:
  - drop: ['\[(?:INFO|ERROR|WARNING)\] ?-*', 'Progress \(\d+\): .*(?<=B)']
  - fold: '(?:\[INFO\] )?Download(?P<state>ing|ed) from (?P<repository>\S+): \S+(?: \(.*\))?'
    as: 'Download{state} {n} files from {repository}'
  - fold: '\[INFO\] Running (?P<item>\S+)\n\[INFO\] Tests run: \d+, Failures: 0, Errors: 0, Skipped: 0, .* in (?P=item)'
    as: '[INFO] Passed: {items}'
    per: run
    min: 1
  - drop: '\[ERROR\] (?:To see the full stack trace of the errors|Re-run Maven using the -X|For more information about the errors).*'
  - layout: diagnostics.group
tests:
  - name: a failing test
    command: mvn test
    input: |
      [INFO] Running shop.CartTest
      [INFO] Tests run: 4, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.04 s -- in shop.CartTest
      [INFO] Running shop.TaxTest
      [ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0.01 s <<< FAILURE! -- in shop.TaxTest
      [INFO]
      [INFO] ------------------------------------------------------------------------
      [INFO] BUILD FAILURE
      [ERROR] Re-run Maven using the -X switch to enable full debug logging.
    expected: |
      [INFO] Passed: shop.CartTest
      [INFO] Running shop.TaxTest
      [ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0.01 s <<< FAILURE! -- in shop.TaxTest
      [INFO] BUILD FAILURE
