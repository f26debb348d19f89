id: git-show
label: git show
category: git
description: Puts a commit's heading on one line.
match:
  commands: ['git show']
steps:
  - layout: commits.compact
tests: []
