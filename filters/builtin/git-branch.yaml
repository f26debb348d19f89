id: git-branch
label: git branch
category: git
description: Removes padding, and says a remote once for its branches.
match:
  commands: ['git branch']
steps:
  - replace: '([*+ ] \S+) +([0-9a-f]{7,} .*)'
    with: '\1 \2'
  - fold: '  remotes/(?P<remote>[^/\s]+)/(?P<item>\S+)'
    as: '  remotes/{remote}/: {items}'
    per: run
tests:
  - name: remotes
    command: git branch -a
    input: |
      * main
        remotes/origin/HEAD -> origin/main
        remotes/origin/main
        remotes/origin/fix-1
        remotes/origin/fix-2
    expected: |
      * main
        remotes/origin/HEAD -> origin/main
        remotes/origin/: main fix-1 fix-2
  - name: verbose
    command: git branch -v
    input: |2
        fix-1 cdac12f Add rate 5
        fix-2 cdac12f Add rate 5
        fix-3 cdac12f Add rate 5
        fix-4 cdac12f Add rate 5
      * main  cdac12f Add rate 5
    expected: |2
        fix-1 cdac12f Add rate 5
        fix-2 cdac12f Add rate 5
        fix-3 cdac12f Add rate 5
        fix-4 cdac12f Add rate 5
      * main cdac12f Add rate 5
