id: uv-sync
label: uv
category: package
description: Lists the packages, and drops the downloads that ended well.
match:
  commands: ['uv (?:sync|add|remove|lock|pip (?:install|sync|uninstall|list))']
run:
  of: uv sync
  opens: 'Resolved \d+ packages? in \S+'
  ends: ' [-+~] [\w.-]+==\S+'
steps:
  - drop: ['Downloading \S+ \([\d.]+\w+\)', ' Download(?:ed|ing) \S+']
    if: 'Prepared \d+ packages? .*'
  - list: ' [-+~] (?P<item>[\w.-]+==\S+)'
tests:
  - name: a passing run
    command: uv pip install --target lib3 requests
    captured: true
    input: |
      Using CPython 3.11.7 interpreter at: /home/dev/.venv/bin/python
      Resolved 5 packages in 651ms
      Installed 5 packages in 44ms
       + certifi==2026.10.19.post1
       + charset-normalizer==3.5.3
       + idna==3.22
       + requests==2.34.2
       + urllib3==2.8.1
    expected: |
      Using CPython 3.11.7 interpreter at: /home/dev/.venv/bin/python
      Resolved 5 packages in 651ms
      Installed 5 packages in 44ms
       + {certifi==2026.10.19.post1 charset-normalizer==3.5.3 idna==3.22 requests==2.34.2 urllib3==2.8.1}
  - name: a failing run
    command: uv pip install --target lib4 requests==2.32.3 idna==2.0
    fails: true
    captured: true
    input: |
      Using CPython 3.11.7 interpreter at: /home/dev/.venv/bin/python
      error: No solution found when resolving dependencies
        cause: Because requests==2.32.3 depends on idna>=2.5,<4 and you require requests==2.32.3, we can conclude that you require idna>=2.5,<4.
               And because you require idna==2.0, we can conclude that your requirements are unsatisfiable.
    expected: |
      Using CPython 3.11.7 interpreter at: /home/dev/.venv/bin/python
      error: No solution found when resolving dependencies
        cause: Because requests==2.32.3 depends on idna>=2.5,<4 and you require requests==2.32.3, we can conclude that you require idna>=2.5,<4.
               And because you require idna==2.0, we can conclude that your requirements are unsatisfiable.
