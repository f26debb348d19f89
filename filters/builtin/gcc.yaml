id: gcc
label: GCC and Clang
category: build
description: Says each message once above its places.
match:
  commands: ['(?:gcc|g\+\+|cc|c\+\+|clang|clang\+\+)(?:-\d+)?(?!.* -E(?: |$))']
steps:
  - noise: source_marks
  - cutter: diagnostics.common
  - layout: diagnostics.BY_MESSAGE
tests:
  - name: a passing run
    command: gcc -Wextra -fsyntax-only tax.c cart.c stock.c
    captured: true
    input: ''
    expected: |2+

  - name: a failing run
    command: gcc -Wextra -fsyntax-only tax.c cart.c bad.c
    fails: true
    captured: true
    input: |
      bad.c: In function ‘f’:
      bad.c:3:12: error: ‘missing’ undeclared (first use in this function)
          3 |     return missing;
            |            ^~~~~~~
      bad.c:3:12: note: each undeclared identifier is reported only once for each function it appears in
    expected: |
      bad.c: In function ‘f’:
      bad.c:3:12: error: ‘missing’ undeclared (first use in this function)
          3 |     return missing;
      bad.c:3:12: note: each undeclared identifier is reported only once for each function it appears in
