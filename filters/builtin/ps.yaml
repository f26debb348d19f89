id: ps
label: ps
category: shell
description: Removes the padding, and says a column that never changes once.
match:
  outputTypes: [shell-ps]
  commands: ['ps']
  patterns: [' *(?:USER|UID) +PID ', ' *PID +TTY ']
steps:
  - layout: tables.squeeze
tests:
  - name: commands with spaces
    command: ps aux
    input: |
      USER         PID %CPU %MEM    VSZ   RSS TTY      STAT START   TIME COMMAND
      root           1  0.0  0.1 167404 12588 ?        Ss   04:10   0:01 /sbin/init
      shop         412 97.3  8.2 912344 66120 ?        Rl   04:11  12:40 node server.js --port 80
      shop         977  0.0  0.0   8088  3956 pts/0    R+   04:31   0:00 ps aux
    expected: |
      USER PID %CPU %MEM VSZ RSS TTY STAT START TIME COMMAND
      root 1 0.0 0.1 167404 12588 ? Ss 04:10 0:01 /sbin/init
      shop 412 97.3 8.2 912344 66120 ? Rl 04:11 12:40 node server.js --port 80
      shop 977 0.0 0.0 8088 3956 pts/0 R+ 04:31 0:00 ps aux
