id: task-runner
label: Scripts and tasks
category: build
description: 'Filters what a script or a task runs: by the command that npm shows, or by a test run''s own bounds.'
match:
  commands: ['(?:npm|pnpm|yarn|bun)(?: (?:-s|--silent|-r|(?:-w|--workspace|--filter|--prefix|-C)[ =]\S+))* (?:run|test|t|build|lint|check|typecheck)|just|tox|nox|mise run|pre-commit']
priority: 20
runs_tasks: true
steps:
  - cutter: diagnostics.common
  - layout: diagnostics.BY_MESSAGE
tests:
  - name: a passing run
    command: npm test -- test/good.test.js
    captured: true
    input: |2+

      > shop@1.0.0 test
      > mocha test/good.test.js



        cart
          ✔ adds tax
          ✔ adds cart
          ✔ adds stock
          ✔ adds price


        4 passing (47ms)

    expected: |
      > shop@1.0.0 test
      > mocha test/good.test.js



        cart
          ✔ adds tax
          ✔ adds cart
          ✔ adds stock
          ✔ adds price


        4 passing (47ms)
  - name: a failing run
    command: npm run missing
    fails: true
    captured: true
    input: |
      npm error Missing script: "missing"
      npm error
      npm error To see a list of scripts, run:
      npm error   npm run
      npm error A complete log of this run can be found in: /home/dev/.npm/_logs/2026-12-29T05_37_38_540Z-debug-0.log
    expected: |
      npm error Missing script: "missing"
      npm error
      npm error To see a list of scripts, run:
      npm error   npm run
      npm error A complete log of this run can be found in: /home/dev/.npm/_logs/2026-12-29T05_37_38_540Z-debug-0.log
  - name: errors of the command behind it
    command: pnpm -r check
    fails: true
    input: |
      src/cart.ts(1,23): error TS7006: Parameter 'rows' implicitly has an 'any' type.
      src/tax.ts(1,23): error TS7006: Parameter 'rows' implicitly has an 'any' type.
      src/stock.ts(1,23): error TS7006: Parameter 'rows' implicitly has an 'any' type.
    expected: |
      error TS7006: Parameter 'rows' implicitly has an 'any' type.
       at src/cart.ts(1,23), src/tax.ts(1,23), src/stock.ts(1,23)
