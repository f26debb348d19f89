id: test-unittest
label: unittest
category: test
description: Counts passing tests, and prints equal failures once.
match:
  commands: ['unittest']
  patterns: ['Ran \d+ tests? in ', 'test\w* \([\w.]+\) \.\.\. ok']
steps:
  - fold: '(?P<test>\w+) \((?P<case>[\w.]+?)(?:\.(?P=test))?\)(?:\n(?!\w+ \().*)? \.\.\. ok'
    as: '{case}: {n} ok'
  - layout: failures.merge
  - layout: tables.shorten_rules
tests:
  - name: one failure
    command: python -m unittest -v
    input: |
      test_a (legacy.Cart.test_a) ... ok
      test_b (legacy.Cart.test_b) ... ok
      test_c (legacy.Cart.test_c) ... ok
      test_d (legacy.Cart.test_d) ... FAIL

      ======================================================================
      FAIL: test_d (legacy.Cart.test_d)
      ----------------------------------------------------------------------
      Traceback (most recent call last):
        File "/srv/shop/legacy.py", line 6, in test_d
          def test_d(self): self.assertEqual(2, 3)
                            ~~~~~~~~~~~~~~~~^^^^^^
      AssertionError: 2 != 3

      ----------------------------------------------------------------------
      Ran 4 tests in 0.001s

      FAILED (failures=1)
    expected: |
      legacy.Cart: 3 ok
      test_d (legacy.Cart.test_d) ... FAIL

      ===
      FAIL: test_d (legacy.Cart.test_d)
      ---
      Traceback (most recent call last):
        File "/srv/shop/legacy.py", line 6, in test_d
          def test_d(self): self.assertEqual(2, 3)
                            ~~~~~~~~~~~~~~~~^^^^^^
      AssertionError: 2 != 3

      ---
      Ran 4 tests in 0.001s

      FAILED (failures=1)
