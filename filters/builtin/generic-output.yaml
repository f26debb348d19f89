id: generic-output
label: Any output
category: generic
description: Leaves an unknown program's text as it is. Cuts leave out the least telling lines of a long output.
match:
  outputTypes: [unknown]
steps: []
tests:
  - name: a passing run
    command: python -c "print('day  credit  debit'); print('mon          900  ')"
    captured: true
    input: |
      day  credit  debit
      mon          900  
    expected: |
      day  credit  debit
      mon          900  
  - name: a failing run
    command: python -c "raise SystemExit('no  price ')"
    fails: true
    captured: true
    input: |
      no  price 
    expected: |
      no  price 
