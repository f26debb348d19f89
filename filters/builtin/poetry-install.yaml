id: poetry-install
label: Poetry
category: package
description: Lists the packages.
match:
  commands: ['poetry (?:install|add|update|sync|lock)']
steps:
  - list: '  [-•] (?:Installing|Updating|Downgrading|Removing) (?P<item>\S+ \([^()]+\))'
tests:
  - name: a passing run
    command: POETRY_VIRTUALENVS_IN_PROJECT=1 poetry add requests
    captured: true
    input: |
      Creating virtualenv non-package-mode in /home/dev/po/.venv
      Using version ^2.34.2 for requests

      Updating dependencies
      Resolving dependencies...

      Package operations: 5 installs, 0 updates, 0 removals

        - Installing certifi (2026.10.19.post1)
        - Installing charset-normalizer (3.5.3)
        - Installing idna (3.22)
        - Installing urllib3 (2.8.1)
        - Installing requests (2.34.2)

      Writing lock file
    expected: |
      Creating virtualenv non-package-mode in /home/dev/po/.venv
      Using version ^2.34.2 for requests

      Updating dependencies
      Resolving dependencies...

      Package operations: 5 installs, 0 updates, 0 removals

        - Installing {certifi (2026.10.19.post1), charset-normalizer (3.5.3), idna (3.22), urllib3 (2.8.1), requests (2.34.2)}

      Writing lock file
  - name: a failing run
    command: POETRY_VIRTUALENVS_IN_PROJECT=1 poetry add idna@2.0
    fails: true
    captured: true
    input: |2

      Updating dependencies
      Resolving dependencies...

      Because requests (2.34.2) depends on idna (>=2.5,<4)
       and no versions of requests match >2.34.2,<3.0.0, requests (>=2.34.2,<3.0.0) requires idna (>=2.5,<4).
      So, because non-package-mode depends on both requests (^2.34.2) and idna (2.0), version solving failed.
    expected: |
      Updating dependencies
      Resolving dependencies...

      Because requests (2.34.2) depends on idna (>=2.5,<4)
       and no versions of requests match >2.34.2,<3.0.0, requests (>=2.34.2,<3.0.0) requires idna (>=2.5,<4).
      So, because non-package-mode depends on both requests (^2.34.2) and idna (2.0), version solving failed.
