id: ps
label: ps
category: shell
description: Removes the padding of the table.
match:
  outputTypes: [shell-ps]
  commands: ['ps']
steps:
  - layout: tables.UNPADDED
tests:
  - name: a passing run
    command: ps -o pid,stat,time,comm
    captured: true
    input: |2
        PID STAT     TIME COMMAND
      32655 SN   00:00:00 sleep
      32656 SN   00:00:00 sleep
      32657 SN   00:00:00 sleep
      32659 RN   00:00:00 ps
    expected: |
      PID STAT TIME COMMAND
      32655 SN 00:00:00 sleep
      32656 SN 00:00:00 sleep
      32657 SN 00:00:00 sleep
      32659 RN 00:00:00 ps
  - name: a failing run
    command: ps -p x
    fails: true
    captured: true
    input: |
      error: process ID list syntax error

      Usage:
       ps [options]

       Try 'ps --help <simple|list|output|threads|misc|all>'
        or 'ps --help <s|l|o|t|m|a>'
       for additional help text.

      For more details see ps(1).
    expected: |
      error: process ID list syntax error

      Usage:
       ps [options]

       Try 'ps --help <simple|list|output|threads|misc|all>'
        or 'ps --help <s|l|o|t|m|a>'
       for additional help text.

      For more details see ps(1).
  - name: a command with spaces
    command: ps ax
    input: |2
          PID TTY      STAT   TIME COMMAND
            1 ?        Ss     0:01 /sbin/init splash
          412 ?        Sl    12:40 node server.js --port 80
         9001 pts/0    R+     0:00 ps ax
    expected: |
      PID TTY STAT TIME COMMAND
      1 ? Ss 0:01 /sbin/init splash
      412 ? Sl 12:40 node server.js --port 80
      9001 pts/0 R+ 0:00 ps ax
