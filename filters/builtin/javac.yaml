id: javac
label: javac
category: build
description: Says each message once above its places.
match:
  commands: ['javac|kotlinc']
steps:
  - layout: diagnostics.group
tests:
  - name: warnings and an error
    command: javac -Xlint:all Cart.java
    input: |
      Cart.java:5: error: cannot find symbol
        Money total;
        ^
        symbol:   class Money
        location: class Cart
      Cart.java:3: warning: [rawtypes] found raw type: List
        void a(List x) {}
               ^
        missing type arguments for generic class List<E>
        where E is a type-variable:
          E extends Object declared in interface List
      Cart.java:4: warning: [rawtypes] found raw type: List
        void b(List x) {}
               ^
        missing type arguments for generic class List<E>
        where E is a type-variable:
          E extends Object declared in interface List
      1 error
      2 warnings
    expected: |
      Cart.java:5: error: cannot find symbol
        Money total;
        ^
        symbol:   class Money
        location: class Cart
      warning: [rawtypes] found raw type: List
        missing type arguments for generic class List<E>
        where E is a type-variable:
          E extends Object declared in interface List
       at Cart.java:3
        void a(List x) {}
               ^
       at Cart.java:4
        void b(List x) {}
               ^
      1 error
      2 warnings
