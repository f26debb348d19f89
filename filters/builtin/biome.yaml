id: biome
label: Biome
category: build
description: Drops rules and empty lines. Cuts leave out the proposed changes.
match:
  commands: ['biome|@biomejs/biome']
  patterns: ['\S.* ━{10}']
steps:
  - replace: '(\S.*?) +━{6,}'
    with: '\1'
  - drop: ' *(?=\n  )'
  - cut: ' +(?:\d+ +\d+ │|\d+ +│ [-+]) .*| +\d+ │ \+ .*| +│ +[-+ ]+'
    as: line(s) of the proposed change
    per: run
    from: standard
tests:
  - name: two findings
    command: biome lint src
    input: |
      src/d.js:1:7 lint/suspicious/noDoubleEquals  FIXABLE  ━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━

        × Using == may be unsafe if you are relying on type coercion.
        
        > 1 │ if (a == b) { debugger }
            │       ^^
          2 │ 
        
        i == is only allowed when comparing against null.
        
        i Unsafe fix: Use === instead.
        
          1 │ if·(a·===·b)·{·debugger·}
            │         +                

      src/d.js:1:15 lint/suspicious/noDebugger  FIXABLE  ━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━

        × This is an unexpected use of the debugger statement.
        
        > 1 │ if (a == b) { debugger }
            │               ^^^^^^^^
          2 │ 
        
        i A debugger statement pauses the program when a debugger is open. It is meant for debugging only, and it should not be left in code that is shipped.
        
        i Unsafe fix: Remove debugger statement
        
          1 │ if·(a·==·b)·{·debugger·}
            │               --------- 

      Checked 1 file in 34ms. No fixes applied.
      Found 2 errors.
      lint ━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━

        × Some errors were emitted while running checks.
        
    expected: |
      src/d.js:1:7 lint/suspicious/noDoubleEquals  FIXABLE
        × Using == may be unsafe if you are relying on type coercion.
        > 1 │ if (a == b) { debugger }
            │       ^^
          2 │ 
        i == is only allowed when comparing against null.
        i Unsafe fix: Use === instead.
          1 │ if·(a·===·b)·{·debugger·}
            │         +                

      src/d.js:1:15 lint/suspicious/noDebugger  FIXABLE
        × This is an unexpected use of the debugger statement.
        > 1 │ if (a == b) { debugger }
            │               ^^^^^^^^
          2 │ 
        i A debugger statement pauses the program when a debugger is open. It is meant for debugging only, and it should not be left in code that is shipped.
        i Unsafe fix: Remove debugger statement
          1 │ if·(a·==·b)·{·debugger·}
            │               --------- 

      Checked 1 file in 34ms. No fixes applied.
      Found 2 errors.
      lint
        × Some errors were emitted while running checks.
        
