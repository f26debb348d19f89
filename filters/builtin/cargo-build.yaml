id: cargo-build
label: cargo build
category: build
description: Lists the crates, and says each warning once above its places.
match:
  commands: ['cargo (?:\+\S+ )?(?:build|b|check|c|clippy|doc|fetch|update|add|install)|rustc']
run:
  of: cargo build
  opens: ' +(?:Compiling|Checking) \S+ v\d.*'
  closes: '    Finished .* target\(s\) in .*(?!\n +Running )|error: could not compile .*'
steps:
  - drop: 'For more information about (?:this|an) error, try `rustc --explain \w+`\.'
  - noise: source_marks
  - cut: ' +(?:Compiling|Checking|Downloaded|Fresh) \S+ v\S+'
    as: line(s) naming crates
    min: 8
    from: standard
  - cutter: diagnostics.common
  - list: ' +(?:Compiling|Checking|Downloaded|Adding|Fresh) (?P<item>\S+ v\S+)'
  - layout: diagnostics.BY_MESSAGE
tests:
  - name: a passing run
    command: cargo build --offline
    captured: true
    input: |2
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

      warning: `shop` (lib) generated 2 warnings (run `cargo fix --lib -p shop` to apply 2 suggestions)
          Finished `dev` profile [unoptimized + debuginfo] target(s) in 2.35s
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

      warning: `shop` (lib) generated 2 warnings (run `cargo fix --lib -p shop` to apply 2 suggestions)
          Finished `dev` profile [unoptimized + debuginfo] target(s) in 2.35s
  - name: a failing run
    command: cargo build --offline --features broken
    fails: true
    captured: true
    input: |2
         Compiling shop v0.1.0 (/home/dev/rs)
      error[E0308]: mismatched types
        --> src/lib.rs:10:21
         |
      10 | pub fn b() -> i32 { "a" }
         |               ---   ^^^ expected `i32`, found `&str`
         |               |
         |               expected `i32` because of return type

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

      For more information about this error, try `rustc --explain E0308`.
      warning: `shop` (lib) generated 2 warnings
      error: could not compile `shop` (lib) due to 1 previous error; 2 warnings emitted
    expected: |2
         Compiling shop v0.1.0 (/home/dev/rs)
      error[E0308]: mismatched types
       at src/lib.rs:10:21
      10 | pub fn b() -> i32 { "a" }
         |               ---   ^^^ expected `i32`, found `&str`
         |               expected `i32` because of return type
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

      warning: `shop` (lib) generated 2 warnings
      error: could not compile `shop` (lib) due to 1 previous error; 2 warnings emitted
