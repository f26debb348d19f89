id: git-show
label: git show
category: git
description: Puts a commit's heading on one line.
match:
  commands: ['git show']
  patterns: ['commit [0-9a-f]{40}']
steps:
  - layout: commits.compact
tests: []
