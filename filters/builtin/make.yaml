id: make
label: make
category: build
description: Says a compiler's command line once for its files.
match:
  commands: ['make|gmake']
  patterns: ['g?make(?:\[\d+\])?: ']
steps:
  - replace: 'g?make(?:\[\d+\])?: Entering directory (.*)\ng?make(?:\[\d+\])?: Nothing to be done for (.*)\.\ng?make(?:\[\d+\])?: Leaving directory \1'
    with: 'make: nothing to be done for \2 in \1'
  - fold: '(?P<compiler>(?:cc|gcc|g\+\+|c\+\+|clang|clang\+\+) .*?-c) -o (?P<stem>\S+)\.o (?P<item>(?P=stem)\.\w+)'
    as: '{compiler}, into a .o beside each of: {items}'
  - fold: '(?P<compiler>(?:cc|gcc|g\+\+|c\+\+|clang|clang\+\+) .*?-c) (?P<item>\S+ -o \S+\.o)'
    as: '{compiler}, for each of: {items}'
  - layout: diagnostics.group
tests:
  - name: one file fails
    command: make
    input: |
      make: Entering directory '/srv/shop'
      cc -std=c11 -O2 -Wall -Iinclude   -c -o a.o a.c
      cc -std=c11 -O2 -Wall -Iinclude   -c -o b.o b.c
      cc -std=c11 -O2 -Wall -Iinclude   -c -o c.o c.c
      cc -std=c11 -O2 -Wall -Iinclude   -c -o cart.o cart.c
      cart.c: In function ‘main’:
      cart.c:3:25: error: ‘size’ undeclared (first use in this function)
          3 | int main(void) { return size; }
            |                         ^~~~
      cart.c:3:25: note: each undeclared identifier is reported only once for each function it appears in
      make: *** [<builtin>: cart.o] Error 1
      make: Leaving directory '/srv/shop'
    expected: |
      make: Entering directory '/srv/shop'
      cc -std=c11 -O2 -Wall -Iinclude   -c, into a .o beside each of: a.c b.c c.c cart.c
      cart.c: In function ‘main’:
      cart.c:3:25: error: ‘size’ undeclared (first use in this function)
          3 | int main(void) { return size; }
      cart.c:3:25: note: each undeclared identifier is reported only once for each function it appears in
      make: *** [<builtin>: cart.o] Error 1
      make: Leaving directory '/srv/shop'
