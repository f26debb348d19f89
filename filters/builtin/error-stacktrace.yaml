id: error-stacktrace
label: Stack traces
category: generic
description: Cuts leave out runs of library frames, in any program's output.
match:
  outputTypes: [generic-error]
steps:
  - cutter: traces.library_frames
tests:
  - name: a failing run
    command: python crash.py
    fails: true
    captured: true
    intensity: minimal
    input: |
      loading
      Traceback (most recent call last):
        File "/home/dev/py/crash.py", line 7, in <module>
          load("{1}")
        File "/home/dev/py/crash.py", line 4, in load
          return json.loads(text)
                 ^^^^^^^^^^^^^^^^
        File "/home/dev/.pyenv/versions/3.11.7/lib/python3.11/json/__init__.py", line 346, in loads
          return _default_decoder.decode(s)
                 ^^^^^^^^^^^^^^^^^^^^^^^^^^
        File "/home/dev/.pyenv/versions/3.11.7/lib/python3.11/json/decoder.py", line 337, in decode
          obj, end = self.raw_decode(s, idx=_w(s, 0).end())
                     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
        File "/home/dev/.pyenv/versions/3.11.7/lib/python3.11/json/decoder.py", line 353, in raw_decode
          obj, end = self.scan_once(s, idx)
                     ^^^^^^^^^^^^^^^^^^^^^^
      json.decoder.JSONDecodeError: Expecting property name enclosed in double quotes: line 1 column 2 (char 1)
    expected: |
      loading
      Traceback (most recent call last):
        File "/home/dev/py/crash.py", line 7, in <module>
          load("{1}")
        File "/home/dev/py/crash.py", line 4, in load
          return json.loads(text)
                 ^^^^^^^^^^^^^^^^
      [2 library frames omitted]
        File "/home/dev/.pyenv/versions/3.11.7/lib/python3.11/json/decoder.py", line 353, in raw_decode
          obj, end = self.scan_once(s, idx)
                     ^^^^^^^^^^^^^^^^^^^^^^
      json.decoder.JSONDecodeError: Expecting property name enclosed in double quotes: line 1 column 2 (char 1)
  - name: a passing run
    command: python -c "import traceback; traceback.print_stack()"
    captured: true
    input: |2
        File "<string>", line 1, in <module>
    expected: |2
        File "<string>", line 1, in <module>
