id: biome
label: Biome
category: build
description: Drops the rules after titles. Cuts leave out the proposed changes.
match:
  commands: ['biome|@biomejs/biome']
steps:
  - replace: '(\S.*[^ ━]) +━{6,}'
    with: '\1'
  - cut: ' +(?:\d+ +\d+ │|\d+ +│ [-+]) .*| +\d+ │ \+ .*| +│ +[-+ ]+'
    as: line(s) of the proposed change
    min: 3
    from: standard
tests:
  - name: a passing run
    command: npx biome lint ok.js
    captured: true
    input: |
      Checked 1 file in 69ms. No fixes applied.
    expected: |
      Checked 1 file in 69ms. No fixes applied.
  - name: a failing run
    command: npx biome lint src/tax.js
    fails: true
    captured: true
    input: |+
      src/tax.js:2:11 lint/suspicious/noDoubleEquals  FIXABLE  ━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━

        × Using == may be unsafe if you are relying on type coercion.
        
          1 │ var total = 1
        > 2 │ if (total == 2) { console.log("a") }
            │           ^^
          3 │ 
        
        i == is only allowed when comparing against null.
        
        i Unsafe fix: Use === instead.
        
          2 │ if·(total·===·2)·{·console.log("a")·}
            │             +                        

      Checked 1 file in 44ms. No fixes applied.
      Found 1 error.
      lint ━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━

        × Some errors were emitted while running checks.
        

    expected: |
      src/tax.js:2:11 lint/suspicious/noDoubleEquals  FIXABLE

        × Using == may be unsafe if you are relying on type coercion.
        
          1 │ var total = 1
        > 2 │ if (total == 2) { console.log("a") }
            │           ^^
          3 │ 
        
        i == is only allowed when comparing against null.
        
        i Unsafe fix: Use === instead.
        
          2 │ if·(total·===·2)·{·console.log("a")·}
            │             +                        

      Checked 1 file in 44ms. No fixes applied.
      Found 1 error.
      lint

        × Some errors were emitted while running checks.
        
