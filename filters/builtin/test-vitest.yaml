id: test-vitest
label: Vitest
category: test
description: Counts passing tests, and drops the rules between failures.
match:
  commands: ['vitest']
  patterns: [' RUN +v\d', ' Test Files +\d']
steps:
  - layout: passes.summary_alone
    from: minimal
    renderer: true
  - fold: ' ✓ (?:\|\S+\| )?(?P<item>\S+) \(\d+ tests?\)(?: \d+m?s)?(?!\n   )'
    as: ' ✓ {n} files passed: {items}'
    per: run
  - layout: passes.count_ticks
  - cut: '   +→ .*'
    as: reason(s) given again below
    if: '⎯+ Failed Tests.*'
    unless: '.*(?:characters|tokens|lines) truncated.*'
    from: standard
  - drop: '⎯{6,}\[\d+/\d+\]⎯+\n?'
  - layout: failures.cut_code_frames
    from: standard
  - layout: tables.shorten_rules
tests:
  - name: one failure
    command: vitest run --reporter verbose
    input: "\n\
      \ RUN  v3.2.7 /srv/shop\n\
      \n\
      \ ✓ v/cart.test.mjs > adds an item 1ms\n\
      \ ✓ v/cart.test.mjs > removes an item 0ms\n\
      \ ✓ v/cart.test.mjs > empties the cart 0ms\n\
      \ × v/cart.test.mjs > totals 11ms\n\
      \   → expected 2 to be 3 // Object.is equality\n\
      \n\
      ⎯⎯⎯⎯⎯⎯⎯ Failed Tests 1 ⎯⎯⎯⎯⎯⎯⎯\n\
      \n\
      \ FAIL  v/cart.test.mjs > totals\n\
      AssertionError: expected 2 to be 3 // Object.is equality\n\
      \n\
      \e[32m- Expected\e[39m\n\
      \e[31m+ Received\e[39m\n\
      \n\
      \e[32m- 3\e[39m\n\
      \e[31m+ 2\e[39m\n\
      \n\
      \ ❯ v/cart.test.mjs:5:31\n\
      \      3| test('removes an item',()=>{});\n\
      \      4| test('empties the cart',()=>{});\n\
      \      5| test('totals',()=>{ expect(2).toBe(3) });\n\
      \       |                               ^\n\
      \      6| \n\
      \n\
      ⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯[1/1]⎯\n\
      \n\
      \n\
      \ Test Files  1 failed (1)\n\
      \      Tests  1 failed | 3 passed (4)\n\
      \   Start at  04:32:43\n\
      \   Duration  759ms (transform 102ms, setup 0ms, collect 34ms, tests 17ms, environment 0ms, prepare 247ms)\n\
      "
    expected: |2
       RUN  v3.2.7 /srv/shop

       ✓ 3 passed
       × v/cart.test.mjs > totals 11ms
         → expected 2 to be 3 // Object.is equality

      ⎯⎯⎯ Failed Tests 1 ⎯⎯⎯

       FAIL  v/cart.test.mjs > totals
      AssertionError: expected 2 to be 3 // Object.is equality

      - Expected
      + Received

      - 3
      + 2

       ❯ v/cart.test.mjs:5:31
            3| test('removes an item',()=>{});
            4| test('empties the cart',()=>{});
            5| test('totals',()=>{ expect(2).toBe(3) });
             |                               ^
            6| 


       Test Files  1 failed (1)
            Tests  1 failed | 3 passed (4)
         Start at  04:32:43
         Duration  759ms (transform 102ms, setup 0ms, collect 34ms, tests 17ms, environment 0ms, prepare 247ms)
