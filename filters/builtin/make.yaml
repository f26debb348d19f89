id: make
label: make
category: build
description: Says a compiler's command line once for its files, and each message once above its places.
match:
  commands: ['g?make']
runs_tasks: true
run:
  of: make
  opens: '(?:cc|gcc|g\+\+|clang|clang\+\+) .*-c .*'
  ends: 'g?make: (?:\*\*\*|Target) .*'
steps:
  - cutter: diagnostics.common_in_a_build
  - layout: builds.COMMANDS_FIRST
  - list: '(?:cc|gcc|g\+\+|c\+\+|clang|clang\+\+) .*?-c (?P<item>-o \S+ \S+|\S+ -o \S+)'
  - layout: diagnostics.BY_MESSAGE
tests:
  - name: a passing run
    command: make -B
    captured: true
    input: |
      cc -O2 -std=c11 -Iinclude   -c -o tax.o tax.c
      cc -O2 -std=c11 -Iinclude   -c -o cart.o cart.c
      cc -O2 -std=c11 -Iinclude   -c -o stock.o stock.c
      cc -O2 -std=c11 -Iinclude   -c -o price.o price.c
    expected: |
      cc -O2 -std=c11 -Iinclude   -c {-o tax.o tax.c, -o cart.o cart.c, -o stock.o stock.c, -o price.o price.c}
  - name: a failing run
    command: make -B broken
    fails: true
    captured: true
    input: |
      cc -O2 -std=c11 -Iinclude   -c -o tax.o tax.c
      cc -O2 -std=c11 -Iinclude   -c -o cart.o cart.c
      cc -O2 -std=c11 -Iinclude   -c -o stock.o stock.c
      cc -O2 -std=c11 -Iinclude   -c -o price.o price.c
      cc -O2 -std=c11 -Iinclude   -c -o bad.o bad.c
      bad.c: In function ‘f’:
      bad.c:3:12: error: ‘missing’ undeclared (first use in this function)
          3 |     return missing;
            |            ^~~~~~~
      bad.c:3:12: note: each undeclared identifier is reported only once for each function it appears in
      make: *** [<builtin>: bad.o] Error 1
    expected: |
      cc -O2 -std=c11 -Iinclude   -c {-o tax.o tax.c, -o cart.o cart.c, -o stock.o stock.c, -o price.o price.c, -o bad.o bad.c}
      bad.c: In function ‘f’:
      bad.c:3:12: error: ‘missing’ undeclared (first use in this function)
          3 |     return missing;
            |            ^~~~~~~
      bad.c:3:12: note: each undeclared identifier is reported only once for each function it appears in
      make: *** [<builtin>: bad.o] Error 1
