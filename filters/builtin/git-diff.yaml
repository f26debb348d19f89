id: git-diff
label: git diff
category: git
description: Drops headers that repeat the file's name. Cuts narrow the context and leave out lock files.
match:
  commands: ['git diff|diff']
steps:
  - layout: patches.trim_headers
tests: []
