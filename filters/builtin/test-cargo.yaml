id: test-cargo
label: cargo test
category: test
description: Counts passing tests, and prints equal failures once.
match:
  commands: ['cargo (?:\+\S+ )?(?:test|t)']
run:
  of: cargo test
  opens: ' +(?:Compiling \S+ v\d|Finished `?test`? |Running \S+ .*\(target).*|running \d+ tests?'
  closes: 'test result: .*'
  ends: 'test result: .*|error: (?:doc)?test failed.*'
steps:
  - count: 'test \S.* \.\.\. ok'
    as: '{n} tests ok'
    between: ['running \d+ tests?', 'test result: .*']
    total: 'test result: \w+\. (\d+) passed.*'
  - drop: 'For more information about (?:this|an) error, try `rustc --explain \w+`\.'
    until: 'running \d+ tests?'
  - noise: source_marks
    until: 'running \d+ tests?'
  - cut: ' +(?:Compiling|Checking|Downloaded|Fresh) \S+ v\S+'
    as: line(s) naming crates
    min: 8
    from: standard
  - cutter: diagnostics.common
  - list: ' +(?:Compiling|Checking|Downloaded|Adding|Fresh) (?P<item>\S+ v\S+)'
  - layout: diagnostics.BY_MESSAGE
  - layout: reports.ONCE
tests:
  - name: a passing run
    command: cargo test --offline good
    captured: true
    input: |2+
         Compiling shop v0.1.0 (/home/dev/rs)
      warning: variable does not need to be mutable
       --> src/lib.rs:2:9
        |
      2 |     let mut a = 1;
        |         ----^
        |         |
        |         help: remove this `mut`
        |
        = note: `#[warn(unused_mut)]` (part of `#[warn(unused)]`) on by default

      warning: variable does not need to be mutable
       --> src/lib.rs:6:9
        |
      6 |     let mut a = 1;
        |         ----^
        |         |
        |         help: remove this `mut`

      warning: `shop` (lib test) generated 2 warnings (run `cargo fix --lib -p shop --tests` to apply 2 suggestions)
          Finished `test` profile [unoptimized + debuginfo] target(s) in 1.71s
           Running unittests src/lib.rs (target/debug/deps/shop-507999230d6984fa)

      running 4 tests
      test good_cart ... ok
      test good_price ... ok
      test good_stock ... ok
      test good_tax ... ok

      test result: ok. 4 passed; 0 failed; 0 ignored; 0 measured; 1 filtered out; finished in 0.01s

    expected: |2
         Compiling shop v0.1.0 (/home/dev/rs)
      warning: variable does not need to be mutable
       at src/lib.rs:2:9
      2 |     let mut a = 1;
        |         ----^
        |         help: remove this `mut`
        = note: `#[warn(unused_mut)]` (part of `#[warn(unused)]`) on by default
       at src/lib.rs:6:9
      6 |     let mut a = 1;
        |         ----^
        |         help: remove this `mut`

      warning: `shop` (lib test) generated 2 warnings (run `cargo fix --lib -p shop --tests` to apply 2 suggestions)
          Finished `test` profile [unoptimized + debuginfo] target(s) in 1.71s
           Running unittests src/lib.rs (target/debug/deps/shop-507999230d6984fa)

      running 4 tests
      4 tests ok

      test result: ok. 4 passed; 0 failed; 0 ignored; 0 measured; 1 filtered out; finished in 0.01s
  - name: a failing run
    command: cargo test --offline
    fails: true
    captured: true
    input: |
      warning: variable does not need to be mutable
       --> src/lib.rs:2:9
        |
      2 |     let mut a = 1;
        |         ----^
        |         |
        |         help: remove this `mut`
        |
        = note: `#[warn(unused_mut)]` (part of `#[warn(unused)]`) on by default

      warning: variable does not need to be mutable
       --> src/lib.rs:6:9
        |
      6 |     let mut a = 1;
        |         ----^
        |         |
        |         help: remove this `mut`

      warning: `shop` (lib) generated 2 warnings (run `cargo fix --lib -p shop` to apply 2 suggestions)
      warning: `shop` (lib test) generated 2 warnings (2 duplicates)
          Finished `test` profile [unoptimized + debuginfo] target(s) in 0.06s
           Running unittests src/lib.rs (target/debug/deps/shop-507999230d6984fa)

      running 5 tests
      test good_price ... ok
      test good_stock ... ok
      test good_cart ... ok
      test good_tax ... ok
      test rounds ... FAILED

      failures:

      ---- rounds stdout ----

      thread 'rounds' (31772) panicked at src/lib.rs:20:15:
      assertion `left == right` failed
        left: 149
       right: 150
      note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace


      failures:
          rounds

      test result: FAILED. 4 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.01s

      error: test failed, to rerun pass `--lib`
    expected: |
      warning: variable does not need to be mutable
       at src/lib.rs:2:9
      2 |     let mut a = 1;
        |         ----^
        |         help: remove this `mut`
        = note: `#[warn(unused_mut)]` (part of `#[warn(unused)]`) on by default
       at src/lib.rs:6:9
      6 |     let mut a = 1;
        |         ----^
        |         help: remove this `mut`

      warning: `shop` (lib) generated 2 warnings (run `cargo fix --lib -p shop` to apply 2 suggestions)
      warning: `shop` (lib test) generated 2 warnings (2 duplicates)
          Finished `test` profile [unoptimized + debuginfo] target(s) in 0.06s
           Running unittests src/lib.rs (target/debug/deps/shop-507999230d6984fa)

      running 5 tests
      4 tests ok
      test rounds ... FAILED

      failures:

      ---- rounds stdout ----

      thread 'rounds' (31772) panicked at src/lib.rs:20:15:
      assertion `left == right` failed
        left: 149
       right: 150
      note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace


      failures:
          rounds

      test result: FAILED. 4 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.01s

      error: test failed, to rerun pass `--lib`
