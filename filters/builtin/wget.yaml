id: wget
label: wget
category: shell
description: Keeps only the last row of the progress dots.
match:
  commands: ['wget']
relays: true
steps:
  - replace: '(?: *\d+K [. ,]{50,}+\d*%? .*\n)* *(\d+K) [. ,]{50,}+(\d*%? .*)'
    with: '\1 \2'
    if: 'Saving to: (?!.STDOUT).*'
tests:
  - name: a passing run
    command: wget -O /dev/null http://127.0.0.1:8000/data.json
    captured: true
    input: |+
      --2026-12-29 05:24:50--  http://127.0.0.1:8000/data.json
      Connecting to 127.0.0.1:8000... connected.
      HTTP request sent, awaiting response... 200 OK
      Length: 87 [application/json]
      Saving to: ‘/dev/null’

           0K                                                       100% 8.65M=0s

      2026-12-29 05:24:50 (8.65 MB/s) - ‘/dev/null’ saved [87/87]

    expected: |
      --2026-12-29 05:24:50--  http://127.0.0.1:8000/data.json
      Connecting to 127.0.0.1:8000... connected.
      HTTP request sent, awaiting response... 200 OK
      Length: 87 [application/json]
      Saving to: ‘/dev/null’

      0K 100% 8.65M=0s

      2026-12-29 05:24:50 (8.65 MB/s) - ‘/dev/null’ saved [87/87]
  - name: a failing run
    command: wget -O /dev/null http://127.0.0.1:8000/missing
    fails: true
    captured: true
    input: |+
      --2026-12-29 05:24:52--  http://127.0.0.1:8000/missing
      Connecting to 127.0.0.1:8000... connected.
      HTTP request sent, awaiting response... 404 File not found
      2026-12-29 05:24:52 ERROR 404: File not found.

    expected: |
      --2026-12-29 05:24:52--  http://127.0.0.1:8000/missing
      Connecting to 127.0.0.1:8000... connected.
      HTTP request sent, awaiting response... 404 File not found
      2026-12-29 05:24:52 ERROR 404: File not found.
  - name: a download
    command: wget http://127.0.0.1:8765/big.bin
    input: |
      --2026-12-26 04:33:08--  http://127.0.0.1:8765/big.bin
      Connecting to 127.0.0.1:8765... connected.
      HTTP request sent, awaiting response... 200 OK
      Length: 300000 (293K) [application/octet-stream]
      Saving to: ‘/dev/null’

           0K .......... .......... .......... .......... .......... 17%  444M 0s
          50K .......... .......... .......... .......... .......... 34% 5.09M 0s
         100K .......... .......... .......... .......... .......... 51%  295M 0s
         150K .......... .......... .......... .......... .......... 68%  237M 0s
         200K .......... .......... .......... .......... .......... 85%  338M 0s
         250K .......... .......... .......... .......... ..        100%  388M=0.01s

      2026-12-26 04:33:08 (27.7 MB/s) - ‘/dev/null’ saved [300000/300000]
    expected: |
      --2026-12-26 04:33:08--  http://127.0.0.1:8765/big.bin
      Connecting to 127.0.0.1:8765... connected.
      HTTP request sent, awaiting response... 200 OK
      Length: 300000 (293K) [application/octet-stream]
      Saving to: ‘/dev/null’

      250K 100%  388M=0.01s

      2026-12-26 04:33:08 (27.7 MB/s) - ‘/dev/null’ saved [300000/300000]
