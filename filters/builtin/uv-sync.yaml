id: uv-sync
label: uv
category: package
description: Lists the packages on one line, and counts downloads.
match:
  commands: ['uv (?:sync|add|remove|lock|pip)']
  patterns: ['(?:Resolved|Installed) \d+ packages? in ']
steps:
  - drop: 'Downloading \S+ \([\d.]+\w+\)'
    if: 'Prepared \d+ packages? .*'
  - fold: ' Download(?:ed|ing) \S+'
    as: 'Downloaded {n} package(s)'
    if: 'Prepared \d+ packages? .*'
  - fold: ' (?P<sign>[-+~]) (?P<item>[\w.-]+==\S+)'
    as: ' {sign} {items}'
tests:
  - name: an install
    command: uv sync
    input: |
      Resolved 4 packages in 63ms
      Downloading pygments (1.2MiB)
      Prepared 3 packages in 263ms
      Installed 3 packages in 45ms
       + mdurl==0.1.2
       + pygments==2.18.0
       - rich==13.6.0
       + rich==13.7.1
    expected: |
      Resolved 4 packages in 63ms
      Prepared 3 packages in 263ms
      Installed 3 packages in 45ms
       + mdurl==0.1.2 pygments==2.18.0 rich==13.7.1
       - rich==13.6.0
