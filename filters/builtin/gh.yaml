id: gh
label: GitHub Actions logs
category: git
description: 'Says once how neighbouring lines of a CI log begin: their job, step and time.'
match:
  commands: ['gh run view']
signs_lines: true
steps:
  - replace: '([^\t\n]+\t[^\t\n]+\t)\ufeff?(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)\.\d{7}Z(.*)'
    with: '\1\2Z\3'
  - drop: '[^\t\n]+\t[^\t\n]+\t\S+Z ##\[endgroup\]'
  - layout: repeats.equal_lines
  - layout: repeats.LOG
tests:
  - name: a passing step
    command: gh run view 7 --log
    input: |
      test	Run tests	2026-03-02T10:00:00.0000000Z ##[group]Run npm test
      test	Run tests	2026-03-02T10:00:00.1000000Z npm test
      test	Run tests	2026-03-02T10:00:00.2000000Z ##[endgroup]
      test	Run tests	2026-03-02T10:00:01.3000000Z > jest
      test	Run tests	2026-03-02T10:00:01.4000000Z PASS test/cart.test.js
      test	Run tests	2026-03-02T10:00:01.5000000Z Tests: 4 passed, 4 total
    expected: |
      [the next 5 lines start with "test	Run tests	2026-03-02T10:00:"]
      00Z ##[group]Run npm test
      00Z npm test
      01Z > jest
      01Z PASS test/cart.test.js
      01Z Tests: 4 passed, 4 total
  - name: a failed step
    command: gh run view 7 --log-failed
    fails: true
    input: |
      test	Run tests	2026-03-02T10:00:00.0000000Z ##[group]Run npm test
      test	Run tests	2026-03-02T10:00:00.1000000Z npm test
      test	Run tests	2026-03-02T10:00:00.2000000Z ##[endgroup]
      test	Run tests	2026-03-02T10:00:01.3000000Z > jest
      test	Run tests	2026-03-02T10:00:01.4000000Z seeding
      test	Run tests	2026-03-02T10:00:01.5000000Z seeded
      test	Run tests	2026-03-02T10:00:02.6000000Z Error: no price
      test	Run tests	2026-03-02T10:00:02.7000000Z ##[error]Process completed with exit code 1.
    expected: |
      [the next 5 lines start with "test	Run tests	2026-03-02T10:00:"]
      00Z ##[group]Run npm test
      00Z npm test
      01Z > jest
      01Z seeding
      01Z seeded
      test	Run tests	2026-03-02T10:00:02Z Error: no price
      test	Run tests	2026-03-02T10:00:02Z ##[error]Process completed with exit code 1.
