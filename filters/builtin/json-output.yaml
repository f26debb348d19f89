id: json-output
label: JSON
category: generic
description: Removes the space between the tokens of data. Numbers keep their spelling.
match: {}
steps:
  - layout: json_text.MINIFIED
tests:
  - name: a passing run
    command: jq '{name, tags, owner}' data.json
    captured: true
    input: |
      {
        "name": "shop",
        "tags": [
          "a",
          "b"
        ],
        "owner": {
          "id": 7,
          "mail": "a  b"
        }
      }
    expected: |
      {"name":"shop","tags":["a","b"],"owner":{"id":7,"mail":"a  b"}}
  - name: a failing run
    command: jq '.name.first' data.json
    fails: true
    captured: true
    input: |
      jq: error (at data.json:0): Cannot index string with string "first"
    expected: |
      jq: error (at data.json:0): Cannot index string with string "first"
