id: test-cargo
label: cargo test
category: test
description: Counts passing tests, and prints equal failures once.
match:
  commands: ['cargo (?:\+\S+ )?(?:test|nextest)']
  patterns: ['running \d+ tests?$', 'test result: (?:ok|FAILED)']
steps:
  - fold: 'test \S.* \.\.\. ok'
    as: '{n} test(s) ok'
    per: run
    min: 2
  - fold: ' +PASS \[ *[\d.]+s\] (?:\( *\d+/\d+\) )?(?P<crate>\S+) .*'
    as: 'PASS {crate}: {n} tests'
  - layout: failures.merge
tests:
  - name: one failure
    command: cargo test
    input: |2
         Compiling shop v0.1.0 (/srv/shop)
          Finished `test` profile [unoptimized + debuginfo] target(s) in 1.45s
           Running unittests src/lib.rs (target/debug/deps/shop-507999230d6984fa)

      running 4 tests
      test empties ... ok
      test removes ... ok
      test adds ... ok
      test totals ... FAILED

      failures:

      ---- totals stdout ----

      thread 'totals' (16216) panicked at src/lib.rs:6:23:
      assertion `left == right` failed
        left: 1
       right: 2
      stack backtrace:
         0: __rustc::rust_begin_unwind
                   at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/panicking.rs:689:5
         1: core::panicking::panic_fmt
                   at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/panicking.rs:80:14
         2: core::panicking::assert_failed_inner
                   at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/panicking.rs:439:17
         3: core::panicking::assert_failed::<i32, i32>
                   at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/panicking.rs:394:5
         4: shop::totals
                   at ./src/lib.rs:6:23
         5: shop::totals::{{closure}}
                   at ./src/lib.rs:6:20
         6: core::ops::function::FnOnce::call_once
                   at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/ops/function.rs:250:5
         7: <fn() -> core::result::Result<(), alloc::string::String> as core::ops::function::FnOnce<()>>::call_once
                   at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/ops/function.rs:250:5
      note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.


      failures:
          totals

      test result: FAILED. 3 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.26s

      error: test failed, to rerun pass `--lib`
    expected: |2
         Compiling shop v0.1.0 (/srv/shop)
          Finished `test` profile [unoptimized + debuginfo] target(s) in 1.45s
           Running unittests src/lib.rs (target/debug/deps/shop-507999230d6984fa)

      running 4 tests
      3 tests ok
      test totals ... FAILED

      failures:

      ---- totals stdout ----

      thread 'totals' (16216) panicked at src/lib.rs:6:23:
      assertion `left == right` failed
        left: 1
       right: 2
      stack backtrace:
         0: __rustc::rust_begin_unwind
                   at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/panicking.rs:689:5
         1: core::panicking::panic_fmt
                   at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/panicking.rs:80:14
         2: core::panicking::assert_failed_inner
                   at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/panicking.rs:439:17
         3: core::panicking::assert_failed::<i32, i32>
                   at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/panicking.rs:394:5
         4: shop::totals
                   at ./src/lib.rs:6:23
         5: shop::totals::{{closure}}
                   at ./src/lib.rs:6:20
         6: core::ops::function::FnOnce::call_once
                   at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/ops/function.rs:250:5
         7: <fn() -> core::result::Result<(), alloc::string::String> as core::ops::function::FnOnce<()>>::call_once
                   at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/ops/function.rs:250:5
      note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.


      failures:
          totals

      test result: FAILED. 3 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.26s

      error: test failed, to rerun pass `--lib`
