id: json-output
label: JSON
category: generic
description: Removes the space between tokens. Numbers keep their spelling.
match:
  patterns: ['[\[{]\n[ \t]+["{]']
steps:
  - layout: json_text.minify
tests:
  - name: among other lines
    command: ./status.sh
    input: |
      status:
      {
        "id": 9007199254740993,
        "price": 1.10,
        "note": "two  spaces"
      }
    expected: |
      status:
      {"id":9007199254740993,"price":1.10,"note":"two  spaces"}
