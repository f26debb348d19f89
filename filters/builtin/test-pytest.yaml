id: test-pytest
label: pytest
category: test
description: Counts passing tests, and prints equal failures once. Cuts leave out the source above a failing line.
match:
  commands: ['pytest|py\.test']
run:
  of: pytest
  opens: '(?<!-----\n)(?:=+ test session starts =+|[.FEsxX]+ +\[ *\d+%\])'
  closes: '(?:=+ )?(?:\d+ \w+(?:, \d+ \w+)*|no tests ran) in [\d.]+s(?: \([\d:]+\))?(?: =+)?'
steps:
  # All that pytest quotes comes after the first of its headings.
  - drop: 'cachedir: \.pytest_cache'
    until: &heading '=+ (?!test session starts ).* =+'
  - drop: '\S+\.py::\S+ ?\n?(?=\n(?:\[gw\d+\] |\S+\.py::\S+ ?\n))'
    until: *heading
    if: '\d+ workers \[\d+ items?\]'
    unless: '!+ .*|.*worker .* crashed.*'
  - count: '(?P<file>[^\s:]+\.py)::[^\s\[]+(?:\[.*\])?(?: <- \S+)? PASSED(?: +\[ *\d+%\])?'
    as: '{file}: {n} passed'
    until: *heading
    total: &passed '=* ?(?:\d+ \w+, )*(\d+) passed(?:, \d+ \w+)* in [\d.]+s.*'
  - count: '\[gw\d+\] \[ *\d+%\] PASSED (?P<file>[^\s:]+\.py)::.*'
    as: '{file}: {n} passed'
    until: *heading
    total: *passed
  - replace: '(?=.{60})((?:\S+\.py )?[.FEsxX]+|\S+\.py::[^\s\[]+(?:\[.*\])? (?:PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)(?: \(.*\))?) +\[ *\d+%\]'
    with: '\1'
    until: *heading
    if: '.* in [\d.]+s.*'  # in a run that died, the share says how far it got
  - drop: '-- Docs: https://docs\.pytest\.org/\S+'
    after: '=+ warnings summary =+'
  - noise: repeated_reasons
  - cutter: reports.all_but_summary
    renderer: true
  - cutter: reports.source_above
    from: standard
  - cutter: reports.carets
    from: standard
  - cutter: reports.addresses
    from: standard
  - cut: '(?:platform \w+ -- Python|rootdir:|configfile:|testpaths:|plugins:|asyncio:|hypothesis profile) .*'
    as: line(s) of set-up
    until: *heading
    from: standard
  - cut: '(?:\S+\.py )?[.FEsxX]{4,}'
    as: line(s) of progress
    until: *heading
    if: '=* ?\d+ \w+(?:, \d+ \w+)* in [\d.]+s.*'
    from: standard
  - layout: reports.ONCE
  - list: '(?:FAILED|ERROR) [^\s:]+\.py::(?P<item>\S+)'
    min: 5
  - layout: reports.SHORT_RULES
  - layout: reports.PASSES
  - list: '[^\s:]+\.py::(?:\w+::)?(?P<item>[^\s:{]+)'
    min: 3
tests:
  - name: a passing run
    command: pytest -v tests/test_cart.py
    captured: true
    input: |
      ============================= test session starts ==============================
      platform linux -- Python 3.11.7, pytest-9.2.0, pluggy-1.7.0 -- /home/dev/.venv/bin/python
      cachedir: .pytest_cache
      rootdir: /home/dev/py
      plugins: platformdirs-4.16.0, xdist-3.9.0, anyio-4.16.0
      collecting ... collected 6 items

      tests/test_cart.py::test_tax PASSED                                      [ 16%]
      tests/test_cart.py::test_cart PASSED                                     [ 33%]
      tests/test_cart.py::test_stock PASSED                                    [ 50%]
      tests/test_cart.py::test_price PASSED                                    [ 66%]
      tests/test_cart.py::test_order PASSED                                    [ 83%]
      tests/test_cart.py::test_refund PASSED                                   [100%]

      ============================== 6 passed in 0.03s ===============================
    expected: |
      === test session starts ===
      platform linux -- Python 3.11.7, pytest-9.2.0, pluggy-1.7.0 -- /home/dev/.venv/bin/python
      rootdir: /home/dev/py
      plugins: platformdirs-4.16.0, xdist-3.9.0, anyio-4.16.0
      collecting ... collected 6 items

      tests/test_cart.py: 6 passed

      === 6 passed in 0.03s ===
  - name: a failing run
    command: pytest -v tests
    fails: true
    captured: true
    input: |
      ============================= test session starts ==============================
      platform linux -- Python 3.11.7, pytest-9.2.0, pluggy-1.7.0 -- /home/dev/.venv/bin/python
      cachedir: .pytest_cache
      rootdir: /home/dev/py
      plugins: platformdirs-4.16.0, xdist-3.9.0, anyio-4.16.0
      collecting ... collected 9 items

      tests/test_cart.py::test_tax PASSED                                      [ 11%]
      tests/test_cart.py::test_cart PASSED                                     [ 22%]
      tests/test_cart.py::test_stock PASSED                                    [ 33%]
      tests/test_cart.py::test_price PASSED                                    [ 44%]
      tests/test_cart.py::test_order PASSED                                    [ 55%]
      tests/test_cart.py::test_refund PASSED                                   [ 66%]
      tests/test_db.py::test_tax ERROR                                         [ 77%]
      tests/test_db.py::test_cart ERROR                                        [ 88%]
      tests/test_db.py::test_title FAILED                                      [100%]

      ==================================== ERRORS ====================================
      __________________________ ERROR at setup of test_tax __________________________

          @pytest.fixture
          def db():
              path = "shop.db"
              mode = "rw"
      >       raise OSError(f"cannot open {path} as {mode}")
      E       OSError: cannot open shop.db as rw

      tests/test_db.py:7: OSError
      _________________________ ERROR at setup of test_cart __________________________

          @pytest.fixture
          def db():
              path = "shop.db"
              mode = "rw"
      >       raise OSError(f"cannot open {path} as {mode}")
      E       OSError: cannot open shop.db as rw

      tests/test_db.py:7: OSError
      =================================== FAILURES ===================================
      __________________________________ test_title __________________________________

          def test_title():
              print("tests/a.py::test_x PASSED [ 10%]")
      >       assert "Up [ 50%]\nend" == "Up [ 75%]\nend"
      E       AssertionError: assert 'Up [ 50%]\nend' == 'Up [ 75%]\nend'
      E         
      E         - Up [ 75%]
      E         ?      -
      E         + Up [ 50%]
      E         ?       +
      E           end

      tests/test_db.py:17: AssertionError
      ----------------------------- Captured stdout call -----------------------------
      tests/a.py::test_x PASSED [ 10%]
      =========================== short test summary info ============================
      FAILED tests/test_db.py::test_title - AssertionError: assert 'Up [ 50%]\nend'...
      ERROR tests/test_db.py::test_tax - OSError: cannot open shop.db as rw
      ERROR tests/test_db.py::test_cart - OSError: cannot open shop.db as rw
      ==================== 1 failed, 6 passed, 2 errors in 0.15s =====================
    expected: |
      === test session starts ===
      platform linux -- Python 3.11.7, pytest-9.2.0, pluggy-1.7.0 -- /home/dev/.venv/bin/python
      rootdir: /home/dev/py
      plugins: platformdirs-4.16.0, xdist-3.9.0, anyio-4.16.0
      collecting ... collected 9 items

      tests/test_cart.py: 6 passed
      tests/test_db.py::test_tax ERROR
      tests/test_db.py::test_cart ERROR
      tests/test_db.py::test_title FAILED

      === ERRORS ===
      ___ ERROR at setup of test_tax ___

          @pytest.fixture
          def db():
              path = "shop.db"
              mode = "rw"
      >       raise OSError(f"cannot open {path} as {mode}")
      E       OSError: cannot open shop.db as rw

      tests/test_db.py:7: OSError
      ___ ERROR at setup of test_cart ___
      [the same report as above]
      === FAILURES ===
      ___ test_title ___

          def test_title():
              print("tests/a.py::test_x PASSED [ 10%]")
      >       assert "Up [ 50%]\nend" == "Up [ 75%]\nend"
      E       AssertionError: assert 'Up [ 50%]\nend' == 'Up [ 75%]\nend'
      E         
      E         - Up [ 75%]
      E         ?      -
      E         + Up [ 50%]
      E         ?       +
      E           end

      tests/test_db.py:17: AssertionError
      --- Captured stdout call ---
      tests/a.py::test_x PASSED [ 10%]
      === short test summary info ===
      FAILED tests/test_db.py::test_title
      ERROR tests/test_db.py::test_tax
      ERROR tests/test_db.py::test_cart
      === 1 failed, 6 passed, 2 errors in 0.15s ===
  - name: the renderer
    command: pytest -v tests/test_cart.py
    captured: true
    intensity: standard
    renderers: true
    input: |
      ============================= test session starts ==============================
      platform linux -- Python 3.11.7, pytest-9.2.0, pluggy-1.7.0 -- /home/dev/.venv/bin/python
      cachedir: .pytest_cache
      rootdir: /home/dev/py
      plugins: platformdirs-4.16.0, xdist-3.9.0, anyio-4.16.0
      collecting ... collected 6 items

      tests/test_cart.py::test_tax PASSED                                      [ 16%]
      tests/test_cart.py::test_cart PASSED                                     [ 33%]
      tests/test_cart.py::test_stock PASSED                                    [ 50%]
      tests/test_cart.py::test_price PASSED                                    [ 66%]
      tests/test_cart.py::test_order PASSED                                    [ 83%]
      tests/test_cart.py::test_refund PASSED                                   [100%]

      ============================== 6 passed in 0.03s ===============================
    expected: |
      [6 lines of a passing run omitted]
      === 6 passed in 0.03s ===
