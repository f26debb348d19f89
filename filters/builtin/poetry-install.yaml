id: poetry-install
label: Poetry
category: package
description: Lists the packages on one line.
match:
  commands: ['poetry (?:install|add|update|sync|lock)']
  patterns: ['Package operations: \d+ installs?, \d+ updates?, \d+ removals?$']
steps:
  - drop: '  [-•] \w+ \S+ \([^()]+\): (?:Pending|Downloading|Installing|Preparing)\.\.\.(?: \d+%)?'
  - fold: '  [-•] (?P<verb>Installing|Updating|Downgrading|Removing) (?P<package>\S+) \((?P<version>[^()]+)\)'
    each: '{package} {version}'
    as: '{verb} {items}'
    per: run
tests:
  - name: an install
    command: poetry install
    input: |
      Package operations: 3 installs, 0 updates, 0 removals

        - Installing idna (3.7)
        - Installing anyio (4.4.0)
        - Installing httpx (0.27.0)
        - Installing lxml (5.2.2): Failed
    expected: |
      Package operations: 3 installs, 0 updates, 0 removals

      Installing idna 3.7, anyio 4.4.0, httpx 0.27.0
        - Installing lxml (5.2.2): Failed
