id: generic-output
label: Any output
category: generic
description: Shortens rules and padding, and says repeated paths, messages and paragraphs once.
priority: 0
match:
  outputTypes: [unknown]
steps:
  - layout: diagnostics.group
  - layout: tables.shorten_rules
  - layout: tables.squeeze
  - layout: paths.fold
  - layout: trees.flatten
  - layout: long_listing.fold
  - layout: repeats.fold_paragraphs
tests: []
