id: ruff
label: Ruff, Flake8 and Pylint
category: build
description: Says each finding once above its places. Cuts keep the source of one of each kind.
match:
  commands: ['ruff (?:check|format)(?!.* -(?: |$))|flake8|pylint']
run:
  of: ruff check
  opens: '\S+\.pyi?:\d+:\d+: [A-Z]+\d+ .*|[A-Z]+\d+ .*\n +--> \S+'
  closes: 'Found \d+ errors?.*(?:\n(?:\[\*\] \d+ fixable|No fixes available) .*)?'
steps:
  - noise: source_marks
  - cutter: diagnostics.common
  - list: 'Would reformat: (?P<item>\S+)'
  - layout: diagnostics.BY_MESSAGE
tests:
  - name: a passing run
    command: ruff check --select F clean.py
    captured: true
    input: |
      All checks passed!
    expected: |
      All checks passed!
  - name: a failing run
    command: ruff check --select F shop
    fails: true
    captured: true
    input: |
      F401 [*] `os` imported but unused
       --> shop/cart.py:1:8
        |
      1 | import os
        |        ^^
      help: Remove unused import: `os`
        |
        - import os
      1 |
        |

      F401 [*] `os` imported but unused
       --> shop/stock.py:1:8
        |
      1 | import os
        |        ^^
      help: Remove unused import: `os`
        |
        - import os
      1 |
        |

      F401 [*] `os` imported but unused
       --> shop/tax.py:1:8
        |
      1 | import os
        |        ^^
      help: Remove unused import: `os`
        |
        - import os
      1 |
        |

      Found 3 errors.
      [*] 3 fixable with `--fix`.
    expected: |
      F401 [*] `os` imported but unused
       at shop/cart.py:1:8, shop/stock.py:1:8, shop/tax.py:1:8
      1 | import os
      help: Remove unused import: `os`
        - import os
      1 |

      Found 3 errors.
      [*] 3 fixable with `--fix`.
