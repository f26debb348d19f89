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
  - layout: paths.fold_labelled
  - layout: trees.flatten
  - layout: long_listing.fold
  - layout: repeats.fold_paragraphs
  - layout: traces.cut_library_frames
    from: standard
tests:
  - name: a rule, and padded columns
    command: ./report.sh
    input: |
      ========================================
      north      12     0.5
      south     340    11.0
      east        7     0.1
      west       19     2.4
    expected: |
      ===
      north 12 0.5
      south 340 11.0
      east 7 0.1
      west 19 2.4
  - name: an empty cell keeps its padding
    command: ./report.sh
    input: |
      north      12     0.5
      south            11.0
      east        7     0.1
      west       19     2.4
    expected: |
      north      12     0.5
      south            11.0
      east        7     0.1
      west       19     2.4
