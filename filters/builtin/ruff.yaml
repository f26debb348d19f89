id: ruff
label: Ruff, Flake8 and Pylint
category: build
description: Says each finding once above its places. Cuts keep the source of one of each kind.
match:
  commands: ['ruff|flake8|pylint']
  patterns: ['\[\*\] \d+ fixable']
steps:
  - drop: '\*{13} Module \S+'
  - layout: diagnostics.group
tests:
  - name: with source
    command: ruff check
    input: |
      F401 [*] `os` imported but unused
       --> cart.py:1:8
        |
      1 | import os
        |        ^^
      2 | import re
      3 | def a(x):
        |
      help: Remove unused import: `os`
        |
        - import os
      1 | import re
        |

      F401 [*] `re` imported but unused
       --> cart.py:2:8
        |
      1 | import os
      2 | import re
        |        ^^
      3 | def a(x):
      4 |     return y
        |
      help: Remove unused import: `re`
        |
      1 | import os
        - import re
      2 | def a(x):
        |

      F821 Undefined name `y`
       --> cart.py:4:12
        |
      2 | import re
      3 | def a(x):
      4 |     return y
        |            ^
      5 | def b(x):
      6 |     return 1
        |

      Found 3 errors.
      [*] 2 fixable with `--fix`.
    expected: |
      F401 [*] `os` imported but unused
       --> cart.py:1:8
      1 | import os
      2 | import re
      3 | def a(x):
      help: Remove unused import: `os`
        - import os
      1 | import re
      F401 [*] `re` imported but unused
       --> cart.py:2:8
      1 | import os
      2 | import re
      3 | def a(x):
      4 |     return y
      help: Remove unused import: `re`
      1 | import os
        - import re
      2 | def a(x):
      F821 Undefined name `y`
       --> cart.py:4:12
      2 | import re
      3 | def a(x):
      4 |     return y
      5 | def b(x):
      6 |     return 1

      Found 3 errors.
      [*] 2 fixable with `--fix`.
