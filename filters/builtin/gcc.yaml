id: gcc
label: GCC and Clang
category: build
description: Says each message once above its places.
priority: 40
match:
  commands: ['gcc|g\+\+|cc|c\+\+|clang|clang\+\+']
steps:
  - layout: diagnostics.group
tests:
  - name: warnings and an error
    command: gcc -Wall -Wextra -c cart.c
    input: |
      cart.c: In function ‘a’:
      cart.c:1:11: warning: unused parameter ‘flags’ [-Wunused-parameter]
          1 | int a(int flags) { return 0; }
            |       ~~~~^~~~~
      cart.c: In function ‘b’:
      cart.c:2:11: warning: unused parameter ‘flags’ [-Wunused-parameter]
          2 | int b(int flags) { return 1; }
            |       ~~~~^~~~~
      cart.c: In function ‘main’:
      cart.c:3:25: error: ‘size’ undeclared (first use in this function)
          3 | int main(void) { return size; }
            |                         ^~~~
      cart.c:3:25: note: each undeclared identifier is reported only once for each function it appears in
    expected: |
      warning: unused parameter ‘flags’ [-Wunused-parameter]
       at cart.c:1:11 in function ‘a’
          1 | int a(int flags) { return 0; }
       at cart.c:2:11 in function ‘b’
          2 | int b(int flags) { return 1; }
      cart.c: In function ‘main’:
      cart.c:3:25: error: ‘size’ undeclared (first use in this function)
          3 | int main(void) { return size; }
      cart.c:3:25: note: each undeclared identifier is reported only once for each function it appears in
