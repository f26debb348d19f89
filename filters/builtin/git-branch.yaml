id: git-branch
label: git branch
category: git
description: Says a remote or a folder once for its branches.
match:
  commands: ['git branch']
steps:
  - list: '  (?:\S+/)(?P<item>[^\s/]+)'
tests:
  - name: a passing run
    command: git branch -a
    captured: true
    input: |
      * main
        remotes/origin/HEAD -> origin/main
        remotes/origin/feature/a
        remotes/origin/feature/b
        remotes/origin/feature/c
        remotes/origin/feature/d
        remotes/origin/main
    expected: |
      * main
        remotes/origin/HEAD -> origin/main
        remotes/origin/feature/{a b c d}
        remotes/origin/main
  - name: a failing run
    command: git branch -d missing
    fails: true
    captured: true
    input: |
      error: branch 'missing' not found.
    expected: |
      error: branch 'missing' not found.
