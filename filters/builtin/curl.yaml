id: curl
label: curl
category: shell
description: Drops the progress meter. The body stays exact.
match:
  commands: ['curl']
relays: true
steps:
  - replace: '(?<=\A\n) +% Total +% Received.*\n +Dload +Upload.*\n(?:\r? *\d+(?: +[\d.kMG]+){7}(?: +[-\d]+:[-\d:]+){3} +[\d.kMG]+(?=\r|\n *\d+ )\n?)*\r?100 +\S+ +100 +(\S+) +0 +0 +\S+ +0(?: +[-\d]+:[-\d:]+){3} +[\d.kMG]+'
    with: '100% of \1 received'
tests:
  - name: a passing run
    command: curl -o /dev/null http://127.0.0.1:8000/data.json
    captured: true
    input: "  % Total    % Received % Xferd  Average Speed   Time    Time     Time  Current\n                  \
      \               Dload  Upload   Total   Spent    Left  Speed\n\r  0     0    0     0    0     0      0   \
      \   0 --:--:-- --:--:-- --:--:--     0\r100    87  100    87    0     0   1118      0 --:--:-- --:--:-- --:--:--\
      \  1129\n"
    expected: |
      100% of 87 received
  - name: a failing run
    command: curl -f http://127.0.0.1:8000/missing
    fails: true
    captured: true
    input: "  % Total    % Received % Xferd  Average Speed   Time    Time     Time  Current\n                  \
      \               Dload  Upload   Total   Spent    Left  Speed\n\r  0     0    0     0    0     0      0   \
      \   0 --:--:-- --:--:-- --:--:--     0\r  0   335    0     0    0     0      0      0 --:--:-- --:--:-- --:--:--\
      \     0\ncurl: (22) The requested URL returned error: 404\n"
    expected: "  % Total    % Received % Xferd  Average Speed   Time    Time     Time  Current\n               \
      \                  Dload  Upload   Total   Spent    Left  Speed\n\r  0     0    0     0    0     0      0\
      \      0 --:--:-- --:--:-- --:--:--     0\r  0   335    0     0    0     0      0      0 --:--:-- --:--:--\
      \ --:--:--     0\ncurl: (22) The requested URL returned error: 404\n"
