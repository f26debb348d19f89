id: build-typescript
label: tsc
category: build
description: Says each error once above its places.
match:
  commands: ['tsc|vue-tsc|tsgo']
  patterns: ['\S+(?:\(\d+,\d+\):|:\d+:\d+ -) error TS\d']
steps:
  - replace: '(\S+:\d+:\d+ - .*)\n\n(\d+) (.*)\n +~+\n?'
    with: '\1\n\2 | \3'
  - layout: diagnostics.group
tests:
  - name: plain
    command: tsc --noEmit
    input: |
      src/t.ts(1,19): error TS7006: Parameter 'x' implicitly has an 'any' type.
      src/t.ts(2,19): error TS7006: Parameter 'x' implicitly has an 'any' type.
      src/t.ts(3,19): error TS7006: Parameter 'x' implicitly has an 'any' type.
      src/t.ts(4,14): error TS2322: Type 'string' is not assignable to type 'number'.
    expected: |
      error TS7006: Parameter 'x' implicitly has an 'any' type.
       at src/t.ts(1,19), src/t.ts(2,19), src/t.ts(3,19)
      src/t.ts(4,14): error TS2322: Type 'string' is not assignable to type 'number'.
  - name: pretty, in colour
    command: tsc --noEmit --pretty
    input: "\e[96msrc/t.ts\e[0m:\e[93m1\e[0m:\e[93m19\e[0m - \e[91merror\e[0m\e[90m TS7006: \e[0mParameter 'x' implicitly has an 'any' type.\n\
      \n\
      \e[7m1\e[0m export function f(x) { return x }\n\
      \e[7m \e[0m \e[91m                  ~\e[0m\n\
      \n\
      \e[96msrc/t.ts\e[0m:\e[93m2\e[0m:\e[93m19\e[0m - \e[91merror\e[0m\e[90m TS7006: \e[0mParameter 'x' implicitly has an 'any' type.\n\
      \n\
      \e[7m2\e[0m export function g(x) { return x }\n\
      \e[7m \e[0m \e[91m                  ~\e[0m\n\
      \n\
      \e[96msrc/t.ts\e[0m:\e[93m3\e[0m:\e[93m19\e[0m - \e[91merror\e[0m\e[90m TS7006: \e[0mParameter 'x' implicitly has an 'any' type.\n\
      \n\
      \e[7m3\e[0m export function h(x) { return x }\n\
      \e[7m \e[0m \e[91m                  ~\e[0m\n\
      \n\
      \e[96msrc/t.ts\e[0m:\e[93m4\e[0m:\e[93m14\e[0m - \e[91merror\e[0m\e[90m TS2322: \e[0mType 'string' is not assignable to type 'number'.\n\
      \n\
      \e[7m4\e[0m export const n: number = \"1\"\n\
      \e[7m \e[0m \e[91m             ~\e[0m\n\
      \n\
      \n\
      Found 4 errors in the same file, starting at: src/t.ts\e[90m:1\e[0m\n\
      "
    expected: |
      error TS7006: Parameter 'x' implicitly has an 'any' type.
       at src/t.ts:1:19
      1 | export function f(x) { return x }
       at src/t.ts:2:19
      2 | export function g(x) { return x }
       at src/t.ts:3:19
      3 | export function h(x) { return x }
      src/t.ts:4:14 - error TS2322: Type 'string' is not assignable to type 'number'.
      4 | export const n: number = "1"

      Found 4 errors in the same file, starting at: src/t.ts:1
