id: systemctl-status
label: systemctl status
category: infra
description: Removes the indentation of the fields, and says once how the log's lines begin.
match:
  commands: ['systemctl(?: --user)? status']
steps:
  - replace: ' +((?:Loaded|Active|Docs|Process|Main PID|Tasks|Memory|CPU|Status|TriggeredBy): .*)'
    with: '\1'
  - layout: repeats.LOG
tests:
  - name: a failed unit
    command: systemctl status shop
    fails: true
    input: |
      × shop.service - Shop
           Loaded: loaded (/etc/systemd/system/shop.service; enabled)
           Active: failed (Result: exit-code) since Mon 2026-03-02 10:00:01 UTC; 4s ago
         Main PID: 412 (code=exited, status=1/FAILURE)
              CPU: 31ms
    expected: |
      × shop.service - Shop
      Loaded: loaded (/etc/systemd/system/shop.service; enabled)
      Active: failed (Result: exit-code) since Mon 2026-03-02 10:00:01 UTC; 4s ago
      Main PID: 412 (code=exited, status=1/FAILURE)
      CPU: 31ms
  - name: a running unit
    command: systemctl status shop
    input: |
      ● shop.service - Shop
           Loaded: loaded (/etc/systemd/system/shop.service; enabled)
           Active: active (running) since Mon 2026-03-02 10:00:01 UTC; 4s ago
    expected: |
      ● shop.service - Shop
      Loaded: loaded (/etc/systemd/system/shop.service; enabled)
      Active: active (running) since Mon 2026-03-02 10:00:01 UTC; 4s ago
