id: nx
label: Nx
category: build
description: Lists cached tasks on one line, and drops rules.
priority: 60
match:
  commands: ['nx']
  patterns: ['> nx run ', ' +NX +\w']
steps:
  - drop: '[—─]{20,}\n?'
  - fold: '> nx run (?P<item>\S+) +\[(?:local cache|remote cache|existing outputs match the cache, left as is)\]\n*(?=\n> nx run|\n +NX )'
    as: 'from the cache: {items}'
    min: 2
tests:
  - name: cached and failed tasks
    command: nx run-many -t build
    input: |
      > nx run ui:build  [local cache]

      > nx run api:build  [local cache]

      > nx run web:build

      Error: no price

      ——————————————————————————————————————————

       NX   Running target build for 3 projects failed
    expected: |
      from the cache: ui:build api:build
      > nx run web:build

      Error: no price

       NX   Running target build for 3 projects failed
