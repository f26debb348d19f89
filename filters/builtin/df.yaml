id: df
label: df
category: shell
description: Removes the padding of the table.
match:
  outputTypes: [shell-df]
  commands: ['df']
steps:
  - layout: tables.UNPADDED
tests:
  - name: a passing run
    command: df -h /dev /dev/shm /proc /sys
    captured: true
    input: |
      Filesystem      Size  Used Avail Use% Mounted on
      devtmpfs         12G     0   12G   0% /dev
      tmpfs            24G     0   24G   0% /dev/shm
      proc               0     0     0    - /proc
      sysfs              0     0     0    - /sys
    expected: |
      Filesystem Size Used Avail Use% Mounted on
      devtmpfs 12G 0 12G 0% /dev
      tmpfs 24G 0 24G 0% /dev/shm
      proc 0 0 0 - /proc
      sysfs 0 0 0 - /sys
  - name: a failing run
    command: df missing
    fails: true
    captured: true
    input: |
      df: missing: No such file or directory
    expected: |
      df: missing: No such file or directory
