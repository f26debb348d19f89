id: test-pytest
label: pytest
category: test
description: Counts passing tests, and prints equal failures once. Cuts leave out the source above a failing line.
match:
  commands: ['pytest|py\.test|tox|nox']
  patterns: ['=+ (?:test session starts|FAILURES|ERRORS|short test summary info) =', '\S+\.py::\S+ PASSED']
steps:
  - layout: passes.summary_alone
    from: minimal
    renderer: true
  - drop: ['cachedir: \.pytest_cache', '-- Docs: https://docs\.pytest\.org/\S+', 'Hint: make sure your test modules/packages have valid Python names\.']
  - replace: '(\S+\.py::\S++)\n\n?(\[gw\d+\] \[ *\d+%\] \w+ \1)'
    with: '\2'
  - fold: '(?P<file>[^\s:]+\.py)::[^\s\[]+(?:\[.*\])? PASSED(?: +\[ *\d+%\])?'
    as: '{file}: {n} passed'
    min: 2
  - fold: '(?:\[gw\d+\] \[ *\d+%\] )?PASSED (?P<file>[^\s:]+\.py)::.*'
    as: '{file}: {n} passed'
    min: 2
  - replace: '(.*\S) +\[ *\d+%\]'
    with: '\1'
  - layout: failures.merge
  # The summary repeats the start of a reason that the report above gives whole.
  - replace: '((?:FAILED|ERROR) \S+) - .{0,60}\.\.\.'
    with: '\1'
    if: 'E   .*'
    unless: '.*(?:characters|tokens|lines) truncated.*'
  - fold: '(?P<outcome>FAILED|ERROR) (?P<file>[^\s:]+\.py)::(?P<item>.+)'
    as: "{outcome} in {file}:\n {items}"
    join: "\n "
    per: run
    min: 5
  - drop: ' +\^+'
    from: minimal
  - replace: '(?:_ ){20,}_?'
    with: '_ _ _'
  - cut: '(?:platform \w+ -- Python|rootdir:|configfile:|testpaths:|plugins:|asyncio:|hypothesis profile) .*'
    as: line(s) of set-up
    from: standard
  - cut: '(?:\S+\.py )?[.FEsxX]{4,}|\S+\.py: \d+ passed'
    as: line(s) of progress
    if: '=* ?\d+ \w+(?:, \d+ \w+)* in [\d.]+s.*'
    from: standard
  - drop: '> +use .pytest --fixtures .*'
  - drop: '(?=\n(?:\S+\.py:\d+: ?\w*\n|\[\d+ lines of source|_ _ _|=== ))'
  - layout: tables.shorten_rules
tests:
  - name: one failure
    command: pytest -v
    input: |
      ============================= test session starts ==============================
      platform linux -- Python 3.13.0, pytest-9.2.0, pluggy-1.7.0 -- /srv/shop/.venv/bin/python
      hypothesis profile 'default'
      rootdir: /srv/shop
      plugins: platformdirs-4.16.0, hypothesis-6.178.0, xdist-3.9.0, anyio-4.16.0, huggingface_hub-2.8.0
      collecting ... collected 6 items

      test_cart.py::test_adds[0] PASSED                                        [ 16%]
      test_cart.py::test_adds[1] PASSED                                        [ 33%]
      test_cart.py::test_adds[2] PASSED                                        [ 50%]
      test_cart.py::test_adds[3] PASSED                                        [ 66%]
      test_cart.py::test_prints SKIPPED (needs a printer)                      [ 83%]
      test_cart.py::test_total FAILED                                          [100%]

      =================================== FAILURES ===================================
      __________________________________ test_total __________________________________

          def test_total():
              prices = [3, 4]
              fee = 1
              total = sum(prices)
              total += fee
      >       assert total == 7
      E       assert 8 == 7

      test_cart.py:11: AssertionError
      =========================== short test summary info ============================
      FAILED test_cart.py::test_total - assert 8 == 7
      ==================== 1 failed, 4 passed, 1 skipped in 1.09s ====================
    expected: |
      === test session starts ===
      platform linux -- Python 3.13.0, pytest-9.2.0, pluggy-1.7.0 -- /srv/shop/.venv/bin/python
      hypothesis profile 'default'
      rootdir: /srv/shop
      plugins: platformdirs-4.16.0, hypothesis-6.178.0, xdist-3.9.0, anyio-4.16.0, huggingface_hub-2.8.0
      collecting ... collected 6 items

      test_cart.py: 4 passed
      test_cart.py::test_prints SKIPPED (needs a printer)
      test_cart.py::test_total FAILED

      === FAILURES ===
      ___ test_total ___

          def test_total():
              prices = [3, 4]
              fee = 1
              total = sum(prices)
              total += fee
      >       assert total == 7
      E       assert 8 == 7
      test_cart.py:11: AssertionError
      === short test summary info ===
      FAILED test_cart.py::test_total - assert 8 == 7
      === 1 failed, 4 passed, 1 skipped in 1.09s ===
  - name: one failure, with cuts
    command: pytest -v
    intensity: standard
    input: |
      ============================= test session starts ==============================
      platform linux -- Python 3.13.0, pytest-9.2.0, pluggy-1.7.0 -- /srv/shop/.venv/bin/python
      hypothesis profile 'default'
      rootdir: /srv/shop
      plugins: platformdirs-4.16.0, hypothesis-6.178.0, xdist-3.9.0, anyio-4.16.0, huggingface_hub-2.8.0
      collecting ... collected 6 items

      test_cart.py::test_adds[0] PASSED                                        [ 16%]
      test_cart.py::test_adds[1] PASSED                                        [ 33%]
      test_cart.py::test_adds[2] PASSED                                        [ 50%]
      test_cart.py::test_adds[3] PASSED                                        [ 66%]
      test_cart.py::test_prints SKIPPED (needs a printer)                      [ 83%]
      test_cart.py::test_total FAILED                                          [100%]

      =================================== FAILURES ===================================
      __________________________________ test_total __________________________________

          def test_total():
              prices = [3, 4]
              fee = 1
              total = sum(prices)
              total += fee
      >       assert total == 7
      E       assert 8 == 7

      test_cart.py:11: AssertionError
      =========================== short test summary info ============================
      FAILED test_cart.py::test_total - assert 8 == 7
      ==================== 1 failed, 4 passed, 1 skipped in 1.09s ====================
    expected: |
      === test session starts ===
      [4 lines of set-up omitted]
      collecting ... collected 6 items

      test_cart.py: 4 passed
      test_cart.py::test_prints SKIPPED (needs a printer)
      test_cart.py::test_total FAILED

      === FAILURES ===
      ___ test_total ___
      [5 lines of source omitted]
      >       assert total == 7
      E       assert 8 == 7
      test_cart.py:11: AssertionError
      === short test summary info ===
      FAILED test_cart.py::test_total - assert 8 == 7
      === 1 failed, 4 passed, 1 skipped in 1.09s ===
  - name: passing, in colour
    command: pytest -v --color=yes
    input: "\e[1m============================= test session starts ==============================\e[0m\n\
      platform linux -- Python 3.13.0, pytest-9.2.0, pluggy-1.7.0 -- /srv/shop/.venv/bin/python\n\
      cachedir: .pytest_cache\n\
      hypothesis profile 'default'\n\
      rootdir: /srv/shop\n\
      plugins: platformdirs-4.16.0, hypothesis-6.178.0, xdist-3.9.0, anyio-4.16.0, huggingface_hub-2.8.0\n\
      \e[1mcollecting ... \e[0mcollected 6 items / 2 deselected / 4 selected\n\
      \n\
      test_cart.py::test_adds[0] \e[32mPASSED\e[0m\e[32m                                        [ 25%]\e[0m\n\
      test_cart.py::test_adds[1] \e[32mPASSED\e[0m\e[32m                                        [ 50%]\e[0m\n\
      test_cart.py::test_adds[2] \e[32mPASSED\e[0m\e[32m                                        [ 75%]\e[0m\n\
      test_cart.py::test_adds[3] \e[32mPASSED\e[0m\e[32m                                        [100%]\e[0m\n\
      \n\
      \e[32m======================= \e[32m\e[1m4 passed\e[0m, \e[33m2 deselected\e[0m\e[32m in 1.14s\e[0m\e[32m ========================\e[0m\n\
      "
    expected: |
      === test session starts ===
      platform linux -- Python 3.13.0, pytest-9.2.0, pluggy-1.7.0 -- /srv/shop/.venv/bin/python
      hypothesis profile 'default'
      rootdir: /srv/shop
      plugins: platformdirs-4.16.0, hypothesis-6.178.0, xdist-3.9.0, anyio-4.16.0, huggingface_hub-2.8.0
      collecting ... collected 6 items / 2 deselected / 4 selected

      test_cart.py: 4 passed

      === 4 passed, 2 deselected in 1.14s ===
  - name: passing, its summary alone
    command: pytest -v --color=yes
    intensity: standard
    renderers: true
    input: "\e[1m============================= test session starts ==============================\e[0m\n\
      platform linux -- Python 3.13.0, pytest-9.2.0, pluggy-1.7.0 -- /srv/shop/.venv/bin/python\n\
      cachedir: .pytest_cache\n\
      hypothesis profile 'default'\n\
      rootdir: /srv/shop\n\
      plugins: platformdirs-4.16.0, hypothesis-6.178.0, xdist-3.9.0, anyio-4.16.0, huggingface_hub-2.8.0\n\
      \e[1mcollecting ... \e[0mcollected 6 items / 2 deselected / 4 selected\n\
      \n\
      test_cart.py::test_adds[0] \e[32mPASSED\e[0m\e[32m                                        [ 25%]\e[0m\n\
      test_cart.py::test_adds[1] \e[32mPASSED\e[0m\e[32m                                        [ 50%]\e[0m\n\
      test_cart.py::test_adds[2] \e[32mPASSED\e[0m\e[32m                                        [ 75%]\e[0m\n\
      test_cart.py::test_adds[3] \e[32mPASSED\e[0m\e[32m                                        [100%]\e[0m\n\
      \n\
      \e[32m======================= \e[32m\e[1m4 passed\e[0m, \e[33m2 deselected\e[0m\e[32m in 1.14s\e[0m\e[32m ========================\e[0m\n\
      "
    expected: |
      [11 lines of a passing run omitted]
      === 4 passed, 2 deselected in 1.14s ===
  - name: what a test printed stays
    command: pytest -v -s
    input: |
      test_cart.py::test_adds[a b] PASSED
      test_cart.py::test_total fee is 1 PASSED
      test_cart.py::test_removes PASSED
    expected: |
      test_cart.py: 2 passed
      test_cart.py::test_total fee is 1 PASSED
  - name: an error at import
    command: pytest -q
    input: |2

      ==================================== ERRORS ====================================
      _________________________ ERROR collecting test_pdf.py _________________________
      ImportError while importing test module '/srv/shop/test_pdf.py'.
      Hint: make sure your test modules/packages have valid Python names.
      Traceback:
      /usr/lib/python3.13/importlib/__init__.py:88: in import_module
          return _bootstrap._gcd_import(name[level:], package, level)
                 ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
      test_pdf.py:1: in <module>
          import pdfkit
      E   ModuleNotFoundError: No module named 'pdfkit'
      =========================== short test summary info ============================
      ERROR test_pdf.py
      !!!!!!!!!!!!!!!!!!!! Interrupted: 1 error during collection !!!!!!!!!!!!!!!!!!!!
      1 error in 0.12s
    expected: |
      === ERRORS ===
      ___ ERROR collecting test_pdf.py ___
      ImportError while importing test module '/srv/shop/test_pdf.py'.
      Traceback:
      /usr/lib/python3.13/importlib/__init__.py:88: in import_module
          return _bootstrap._gcd_import(name[level:], package, level)
                 ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
      test_pdf.py:1: in <module>
          import pdfkit
      E   ModuleNotFoundError: No module named 'pdfkit'
      === short test summary info ===
      ERROR test_pdf.py
      !!! Interrupted: 1 error during collection !!!
      1 error in 0.12s
