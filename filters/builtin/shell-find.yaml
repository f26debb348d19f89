id: shell-find
label: find
category: shell
description: Says a folder once for its files.
match:
  commands: ['find|fd|fdfind|locate|git ls-files|git ls-tree|rg|grep']
steps:
  - layout: trees.flatten_bullets
  - layout: long_listing.fold
  - layout: paths.fold_listing
tests: []
