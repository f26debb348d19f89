id: json-output
label: JSON
category: generic
description: Removes the space between tokens.
match: {}
steps:
  - layout: json_text.minify
tests: []
