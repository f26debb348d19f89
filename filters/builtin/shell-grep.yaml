id: shell-grep
label: Search hits
category: shell
description: Says a file's name once for its hits.
match:
  commands: ['[ef]?grep|git grep|ag|ack|rg']
steps:
  - layout: hits.group
tests: []
