id: apt
label: apt
category: package
description: Counts downloads and unpacking, and lists what was set up on one line.
match:
  commands: ['apt|apt-get|dpkg']
  patterns: ['Reading package lists\.\.\.', 'Preparing to unpack ']
steps:
  - drop: ['(?:Reading package lists|Building dependency tree|Reading state information)\.\.\.(?: Done)?', '\(Reading database \.\.\.(?: \d+%| \d+ files and directories currently installed\.\))? ?']
  - cut: '(?:The following additional packages will be installed|Suggested packages):(?:\n  .*)+'
    as: list(s) of additional or suggested packages
    min: 1
    if: 'The following NEW packages will be installed:'
    from: standard
  - fold: 'Get:\d+ (?P<source>\S+ \S+) .* \[[\d.,]+ \w+\]'
    as: 'Get: {n} files from {source}'
  - fold: '(?:Selecting previously unselected package \S+\n)?Preparing to unpack \S+ \.\.\.\nUnpacking \S+ \(\S+\) \.\.\.'
    as: 'Unpacking {n} new package(s)'
    unless: '(?:dpkg: error|E:) .*'
  - fold: 'Preparing to unpack \S+ \.\.\.\nUnpacking (?P<item>\S+) \((?P<new>\S+)\) over \((?P<old>\S+)\) \.\.\.'
    as: 'Unpacking {new} over {old}: {items}'
    min: 1
    unless: '(?:dpkg: error|E:) .*'
  - fold: 'Setting up (?P<item>\S+) \((?P<version>\S+)\) \.\.\.(?=\n(?:Setting up|Processing triggers) )'
    as: 'Setting up {items} ({version})'
    min: 2
  - fold: 'Processing triggers for (?P<item>\S+) \(\S+\) \.\.\.'
    as: 'Processing triggers for {items}'
    per: run
tests:
  - name: an install
    command: apt-get install -y tree
    input: |
      Reading package lists...
      Building dependency tree...
      0 upgraded, 3 newly installed, 0 to remove and 0 not upgraded.
      Selecting previously unselected package libjq1:amd64.
      (Reading database ... 9120 files and directories currently installed.)
      Preparing to unpack .../libjq1_1.6-2.1_amd64.deb ...
      Unpacking libjq1:amd64 (1.6-2.1) ...
      Selecting previously unselected package jq.
      Preparing to unpack .../jq_1.6-2.1_amd64.deb ...
      Unpacking jq (1.6-2.1) ...
      Selecting previously unselected package tree.
      Preparing to unpack .../tree_2.1.0-1_amd64.deb ...
      Unpacking tree (2.1.0-1) ...
      Setting up libjq1:amd64 (1.6-2.1) ...
      Setting up jq (1.6-2.1) ...
      Setting up tree (2.1.0-1) ...
    expected: |
      0 upgraded, 3 newly installed, 0 to remove and 0 not upgraded.
      Unpacking 3 new packages
      Setting up libjq1:amd64 jq (1.6-2.1)
      Setting up tree (2.1.0-1) ...
