id: cargo-build
label: cargo build
category: build
description: Lists the crates on one line, and says each warning once above its places.
priority: 55
match:
  commands: ['cargo|rustc']
  patterns: [' +(?:Compiling|Checking) \S+ v\d']
steps:
  - fold: ' +(?P<verb>Compiling|Checking|Downloaded|Adding|Fresh) (?P<item>\S+ v\S+)'
    as: '{verb} {items}'
  - cut: '(?:Compiling|Checking|Downloaded|Fresh) \S+ v\S+(?:, \S+ v\S+){8,}'
    as: list(s) of crates
    min: 1
    from: standard
  - drop: 'For more information about (?:this|an) error, try `rustc --explain \w+`\.'
  - layout: diagnostics.group
tests:
  - name: one warning in two places
    command: cargo build
    input: |2
         Compiling shop v0.1.0 (/srv/shop)
      warning: variable does not need to be mutable
       --> src/lib.rs:1:25
        |
      1 | pub fn a() -> i32 { let mut x = 1; x }
        |                         ----^
        |                         |
        |                         help: remove this `mut`
        |
        = note: `#[warn(unused_mut)]` (part of `#[warn(unused)]`) on by default

      warning: variable does not need to be mutable
       --> src/lib.rs:2:25
        |
      2 | pub fn b() -> i32 { let mut x = 2; x }
        |                         ----^
        |                         |
        |                         help: remove this `mut`

      warning: `shop` (lib) generated 2 warnings (run `cargo fix --lib -p shop` to apply 2 suggestions)
          Finished `dev` profile [unoptimized + debuginfo] target(s) in 1.39s
    expected: |2
         Compiling shop v0.1.0 (/srv/shop)
      warning: variable does not need to be mutable
        help: remove this `mut`
       at src/lib.rs:1:25
      1 | pub fn a() -> i32 { let mut x = 1; x }
        = note: `#[warn(unused_mut)]` (part of `#[warn(unused)]`) on by default
       at src/lib.rs:2:25
      2 | pub fn b() -> i32 { let mut x = 2; x }

      warning: `shop` (lib) generated 2 warnings (run `cargo fix --lib -p shop` to apply 2 suggestions)
          Finished `dev` profile [unoptimized + debuginfo] target(s) in 1.39s
  - name: dependencies
    command: cargo build
    input: |2
         Compiling libc v0.2.155
         Compiling cfg-if v1.0.0
         Compiling serde v1.0.203
         Compiling shop v0.1.0 (/srv/shop)
          Finished `dev` profile [unoptimized + debuginfo] target(s) in 4.10s
    expected: |
      Compiling libc v0.2.155, cfg-if v1.0.0, serde v1.0.203
         Compiling shop v0.1.0 (/srv/shop)
          Finished `dev` profile [unoptimized + debuginfo] target(s) in 4.10s
