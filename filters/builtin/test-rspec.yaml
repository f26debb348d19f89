id: test-rspec
label: RSpec and PHPUnit
category: test
description: Drops rows of dots, which the summary counts.
match:
  commands: ['rspec|phpunit|pest']
  patterns: ['\d+ examples?, \d+ failures?', 'PHPUnit \d']
steps:
  - drop: '\.+ +\d+ / \d+ \( ?\d\d?%\)'
  - cut: ' +# \S*/gems/\S+:\d+:in .*'
    as: library frame(s)
    per: run
tests:
  - name: one failure
    command: phpunit
    input: |
      PHPUnit 11.0.1

      ...............................................................  63 / 130 ( 48%)
      ..........F.................................................... 126 / 130 ( 96%)
      ....                                                            130 / 130 (100%)

      Tests: 130, Assertions: 201, Failures: 1.
    expected: |
      PHPUnit 11.0.1

      ..........F.................................................... 126 / 130 ( 96%)
      ....                                                            130 / 130 (100%)

      Tests: 130, Assertions: 201, Failures: 1.
