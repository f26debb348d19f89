id: javac
label: javac
category: build
description: Says each message once above its places.
match:
  commands: ['javac|kotlinc']
run:
  of: javac
  opens: '\S+\.java:\d+: (?:error|warning): .*'
  ends: '\d+ (?:error|warning)s?'
steps:
  - cutter: diagnostics.common
  - layout: diagnostics.BY_MESSAGE
tests:
  - name: a passing run
    command: javac -Xlint:all Tax.java Cart.java Stock.java
    captured: true
    input: |
      Tax.java:2: warning: [rawtypes] found raw type: List
          java.util.List items;
                   ^
        missing type arguments for generic class List<E>
        where E is a type-variable:
          E extends Object declared in interface List
      Cart.java:2: warning: [rawtypes] found raw type: List
          java.util.List items;
                   ^
        missing type arguments for generic class List<E>
        where E is a type-variable:
          E extends Object declared in interface List
      Stock.java:2: warning: [rawtypes] found raw type: List
          java.util.List items;
                   ^
        missing type arguments for generic class List<E>
        where E is a type-variable:
          E extends Object declared in interface List
      3 warnings
    expected: |
      warning: [rawtypes] found raw type: List
        missing type arguments for generic class List<E>
        where E is a type-variable:
          E extends Object declared in interface List
       at Tax.java:2, Cart.java:2, Stock.java:2
          java.util.List items;
                   ^
      3 warnings
  - name: a failing run
    command: javac Bad.java
    fails: true
    captured: true
    input: |
      Bad.java:2: error: cannot find symbol
          Date a;
          ^
        symbol:   class Date
        location: class Bad
      Bad.java:3: error: cannot find symbol
          Date b;
          ^
        symbol:   class Date
        location: class Bad
      2 errors
    expected: |
      error: cannot find symbol
        symbol:   class Date
        location: class Bad
       at Bad.java:2
          Date a;
          ^
       at Bad.java:3
          Date b;
          ^
      2 errors
