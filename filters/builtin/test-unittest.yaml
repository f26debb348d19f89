id: test-unittest
label: unittest
category: test
description: Counts passing tests, and prints equal failures once.
match:
  commands: ['unittest']
run:
  of: unittest
  opens: 'test\w* \([\w.]+\) \.\.\. \w+'
  closes: 'Ran \d+ tests? in \S+\n\n(?:OK|FAILED).*'
steps:
  - count: '(?P<test>\w+) \((?P<case>[\w.]+?)(?:\.(?P=test))?\)(?:\n(?!\w+ \().*)? \.\.\. ok'
    as: '{case}: {n} ok'
    until: '={70}'
    if: 'Ran \d+ tests? in \S+'
  - layout: reports.ONCE
tests:
  - name: a passing run
    command: python -m unittest -v test_old.Good
    captured: true
    input: |
      test_cart (test_old.Good.test_cart) ... ok
      test_price (test_old.Good.test_price) ... ok
      test_stock (test_old.Good.test_stock) ... ok
      test_tax (test_old.Good.test_tax) ... ok

      ----------------------------------------------------------------------
      Ran 4 tests in 0.001s

      OK
    expected: |
      test_old.Good: 4 ok

      ----------------------------------------------------------------------
      Ran 4 tests in 0.001s

      OK
  - name: a failing run
    command: python -m unittest -v test_old
    fails: true
    captured: true
    input: |
      test_sum (test_old.Bad.test_sum) ... FAIL
      test_cart (test_old.Good.test_cart) ... ok
      test_price (test_old.Good.test_price) ... ok
      test_stock (test_old.Good.test_stock) ... ok
      test_tax (test_old.Good.test_tax) ... ok

      ======================================================================
      FAIL: test_sum (test_old.Bad.test_sum)
      ----------------------------------------------------------------------
      Traceback (most recent call last):
        File "/home/dev/py/test_old.py", line 8, in test_sum
          def test_sum(self): self.assertEqual([1, 2], [1, 3])
                              ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
      AssertionError: Lists differ: [1, 2] != [1, 3]

      First differing element 1:
      2
      3

      - [1, 2]
      ?     ^

      + [1, 3]
      ?     ^


      ----------------------------------------------------------------------
      Ran 5 tests in 0.004s

      FAILED (failures=1)
    expected: |
      test_sum (test_old.Bad.test_sum) ... FAIL
      test_old.Good: 4 ok

      ======================================================================
      FAIL: test_sum (test_old.Bad.test_sum)
      ----------------------------------------------------------------------
      Traceback (most recent call last):
        File "/home/dev/py/test_old.py", line 8, in test_sum
          def test_sum(self): self.assertEqual([1, 2], [1, 3])
                              ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
      AssertionError: Lists differ: [1, 2] != [1, 3]

      First differing element 1:
      2
      3

      - [1, 2]
      ?     ^

      + [1, 3]
      ?     ^


      ----------------------------------------------------------------------
      Ran 5 tests in 0.004s

      FAILED (failures=1)
