id: systemctl-status
label: systemctl status
category: infra
description: Removes the padding of the fields.
match:
  commands: ['systemctl|service']
  patterns: [' +Loaded: (?:loaded|not-found|masked)']
steps:
  - replace: ' +((?:Loaded|Active|Docs|Process|Main PID|Tasks|Memory|CPU|CGroup|Status|TriggeredBy|Drop-In): .*)'
    with: '\1'
tests:
  - name: a failed unit
    command: systemctl status shop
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
