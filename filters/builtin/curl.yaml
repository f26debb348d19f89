id: curl
label: curl
category: shell
description: Drops the progress meter and the steps of a TLS handshake.
match:
  commands: ['curl']
  patterns: [' +% Total +% Received']
steps:
  - drop: ' +% Total +% Received.*\n +Dload +Upload.*'
  - drop: ' *\d+ +\S+ +\d+ +\S+ +\d+ +\S+ +\S+ +\S+(?: +[-\d]+:[-\d:]+){3} +\S+(?=\n *\d+ +\S+ +\d+ .*:\d\d |\n.* --:--:-- )'
  - replace: '100 +\S+ +100 +(\S+) +0 +0 +\S+ +0(?: +[-\d]+:[-\d:]+){3} +\S+'
    with: '100% of \1 received'
  - drop: ['[{}] \[\d+ bytes data\]', '\* \(?TLSv[\d.]+\)? \((?:IN|OUT)\), TLS (?:handshake|header|change cipher),.*']
tests:
  - name: a download
    command: curl -O http://127.0.0.1:8765/big.bin
    input: "  % Total    % Received % Xferd  Average Speed   Time    Time     Time  Current\n\
      \                                 Dload  Upload   Total   Spent    Left  Speed\n\
      \r  0     0    0     0    0     0      0      0 --:--:-- --:--:-- --:--:--     0\r100  292k  100  292k    0     0  21.7M      0 --:--:-- --:--:-- --:--:-- 22.0M\n\
      "
    expected: |
      100% of 292k received
  - name: verbose
    command: curl -sv http://127.0.0.1:8765/f1.py
    input: "*   Trying 127.0.0.1:8765...\n\
      * Connected to 127.0.0.1 (127.0.0.1) port 8765 (#0)\n\
      > GET /f1.py HTTP/1.1\r\n\
      > Host: 127.0.0.1:8765\r\n\
      > User-Agent: curl/7.88.1\r\n\
      > Accept: */*\r\n\
      > \r\n\
      * HTTP 1.0, assume close after body\n\
      < HTTP/1.0 200 OK\r\n\
      < Server: SimpleHTTP/0.6 Python/3.13.0\r\n\
      < Date: Sat, 26 Dec 2026 04:33:09 GMT\r\n\
      < Content-type: text/x-python\r\n\
      < Content-Length: 4\r\n\
      < Last-Modified: Sat, 26 Dec 2026 04:33:07 GMT\r\n\
      < \r\n\
      { [4 bytes data]\n\
      * Closing connection 0\n\
      1\n\
      x\n\
      "
    expected: |
      *   Trying 127.0.0.1:8765...
      * Connected to 127.0.0.1 (127.0.0.1) port 8765 (#0)
      > GET /f1.py HTTP/1.1
      > Host: 127.0.0.1:8765
      > User-Agent: curl/7.88.1
      > Accept: */*
      > 
      * HTTP 1.0, assume close after body
      < HTTP/1.0 200 OK
      < Server: SimpleHTTP/0.6 Python/3.13.0
      < Date: Sat, 26 Dec 2026 04:33:09 GMT
      < Content-type: text/x-python
      < Content-Length: 4
      < Last-Modified: Sat, 26 Dec 2026 04:33:07 GMT
      < 
      * Closing connection 0
      1
      x
