id: gh
label: GitHub CLI
category: git
description: Says the job, step and time of a CI log when they change.
priority: 70
match:
  commands: ['gh']
steps:
  - layout: ci_logs.fold_prefixes
  - drop: '##\[endgroup\]'
tests:
  - name: a failed step
    command: gh run view 7 --log-failed
    input: |
      test	Run tests	2026-03-02T10:00:01.1000000Z ##[group]Run npm test
      test	Run tests	2026-03-02T10:00:01.2000000Z ##[endgroup]
      test	Run tests	2026-03-02T10:00:04.0000000Z Error: no price
      test	Run tests	2026-03-02T10:00:04.3000000Z ##[error]Process completed with exit code 1.
    expected: |
      [test / Run tests / 2026-03-02 10:00:01Z]
      ##[group]Run npm test
      [10:00:04]
      Error: no price
      ##[error]Process completed with exit code 1.
