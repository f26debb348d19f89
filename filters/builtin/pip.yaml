id: pip
label: pip
category: package
description: Drops progress, and after a successful install counts the steps that led to it.
match:
  commands: ['pip[\d.]*']
  patterns: ['Collecting \S', 'Requirement already satisfied: ', 'Successfully installed ']
steps:
  - drop: ' +[━╸╺ ]{20,} [\d.]+/[\d.]+ \w+ .*'
  - fold: 'Requirement already satisfied: (?P<package>[\w.-]+)\S* in (?P<folder>\S+) (?:\(from .*\) )?\((?P<version>[^()\s]+)\)'
    each: '{package}-{version}'
    as: 'Already satisfied in {folder}: {items}'
    min: 2
  - fold: "WARNING: Location '(?P<folder>\\S+/)(?P<item>[^/\\s]+/)' (?P<reason>is ignored: .*)"
    as: "WARNING: Location '{folder}NAME' {reason} NAME is each of: {items}"
  - fold: ' *(?:Downloading|Using cached) \S+ \([\d.]+ \w+\)'
    as: '{n} file(s) downloaded or cached'
    if: 'Successfully installed .*'
  - fold: 'Collecting (?P<item>\S+)(?: \(from .*\))?'
    as: 'Collecting {items}'
    if: 'Successfully installed .*'
  - drop: 'Installing collected packages: .*(?=\nSuccessfully installed )'
  - drop: ' +(?:Installing|Getting|Preparing|Building) .*(?:: started|: finished with status .done.| \.\.\. done)'
  - cut: 'Collecting \S+(?: \S+){4,}'
    as: list(s) of version ranges
    min: 1
    from: standard
tests:
  - name: an install
    command: pip install httpx
    input: |
      Collecting httpx
        Downloading httpx-0.27.0-py3-none-any.whl (75 kB)
           ━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━ 75.6/75.6 kB 5.2 MB/s eta 0:00:00
      Collecting anyio (from httpx)
        Using cached anyio-4.4.0-py3-none-any.whl (86 kB)
      Collecting h11<0.15 (from httpx)
        Using cached h11-0.14.0-py3-none-any.whl (58 kB)
      Requirement already satisfied: idna in ./.venv/lib/python3.12/site-packages (from httpx) (3.7)
      Requirement already satisfied: certifi in ./.venv/lib/python3.12/site-packages (from httpx) (2024.6.2)
      Installing collected packages: h11, anyio, httpx
      Successfully installed anyio-4.4.0 h11-0.14.0 httpx-0.27.0
    expected: |
      Collecting httpx anyio h11<0.15
      3 files downloaded or cached
      Already satisfied in ./.venv/lib/python3.12/site-packages: idna-3.7 certifi-2024.6.2
      Successfully installed anyio-4.4.0 h11-0.14.0 httpx-0.27.0
  - name: a failure keeps every step
    command: pip install shop
    input: |
      Collecting shop
        Downloading shop-1.0-py3-none-any.whl (5 kB)
      Collecting anyio (from shop)
        Downloading anyio-4.4.0-py3-none-any.whl (86 kB)
      Collecting h11 (from shop)
        Downloading h11-0.14.0-py3-none-any.whl (58 kB)
      ERROR: No matching distribution found for tax>=9
    expected: |
      Collecting shop
        Downloading shop-1.0-py3-none-any.whl (5 kB)
      Collecting anyio (from shop)
        Downloading anyio-4.4.0-py3-none-any.whl (86 kB)
      Collecting h11 (from shop)
        Downloading h11-0.14.0-py3-none-any.whl (58 kB)
      ERROR: No matching distribution found for tax>=9
