id: df
label: df
category: shell
description: Removes the padding of the table.
match:
  outputTypes: [shell-df]
  commands: ['df']
  patterns: ['Filesystem +(?:Size|1K-blocks|512-blocks)']
steps:
  - replace: '(Filesystem) +(\S+) +(\S+) +(\S+) +(\S+) +(Mounted on)'
    with: '\1 \2 \3 \4 \5 \6'
  - replace: '(\S+) +(\d\S*) +(\d\S*) +(\d\S*) +(\d+%|-) +(/.*)'
    with: '\1 \2 \3 \4 \5 \6'
tests:
  - name: a full disk
    command: df -h
    input: |
      Filesystem      Size  Used Avail Use% Mounted on
      /dev/vda1        40G   40G     0 100% /
      tmpfs           3.9G     0  3.9G   0% /dev/shm
    expected: |
      Filesystem Size Used Avail Use% Mounted on
      /dev/vda1 40G 40G 0 100% /
      tmpfs 3.9G 0 3.9G 0% /dev/shm
