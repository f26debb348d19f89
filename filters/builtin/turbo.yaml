id: turbo
label: Turborepo
category: build
description: Says a task's name once above its lines.
priority: 70
match:
  commands: ['turbo']
  patterns: ['• Packages in scope: ', '\S+:\w+: cache (?:hit|miss|bypass)']
steps:
  - drop: '[@\w/.-]+:[\w:-]+: ?'
  - layout: ci_logs.fold_task_names
tests:
  - name: two tasks
    command: turbo run build
    input: |
      @shop/web:build: cache miss, executing 6f1a
      @shop/web:build:
      @shop/web:build: > tsc
      @shop/web:build: src/a.ts(1,7): error TS2322: Type 'string' is not assignable to type 'number'.
      @shop/api:build: cache hit, replaying logs 91bc
       Tasks:    1 successful, 2 total
    expected: |
      [3 lines of @shop/web:build]
      cache miss, executing 6f1a
      > tsc
      src/a.ts(1,7): error TS2322: Type 'string' is not assignable to type 'number'.
      @shop/api:build: cache hit, replaying logs 91bc
       Tasks:    1 successful, 2 total
