id: git-status
label: git status
category: git
description: Drops git's standing hints, and says each kind of change once.
match:
  commands: ['git (?:status|commit|stash)']
  patterns: ['Changes (?:not staged for commit|to be committed):', 'Untracked files:']
steps:
  - drop: '  \(use "git (?:add|restore|checkout --|reset HEAD|rm --cached)\S* .*<file>\.\.\." to (?!mark).*\)'
  - fold: '\t(?P<change>modified|new file|deleted): +(?P<item>[^\s,]+)'
    as: "\t{change}: {items}"
    per: run
    min: 2
  - fold: ' (?P<change>create|delete) mode (?P<mode>\d+) (?P<item>[^\s,]+)'
    as: ' {change} mode {mode}: {items}'
    per: run
tests:
  - name: changes
    command: git status
    input: |
      On branch main
      Changes not staged for commit:
        (use "git add <file>..." to update what will be committed)
        (use "git restore <file>..." to discard changes in working directory)
      	modified:   f1.py
      	modified:   f2.py
      	modified:   f3.py
      	modified:   f4.py

      Untracked files:
        (use "git add <file>..." to include in what will be committed)
      	new.txt

      no changes added to commit (use "git add" and/or "git commit -a")
    expected: |
      On branch main
      Changes not staged for commit:
      	modified: f1.py f2.py f3.py f4.py

      Untracked files:
      	new.txt

      no changes added to commit (use "git add" and/or "git commit -a")
  - name: a conflict keeps its advice
    command: git status
    input: |
      You have unmerged paths.
        (use "git merge --abort" to abort the merge)

      Unmerged paths:
        (use "git add <file>..." to mark resolution)
      	both modified:   rates.py
    expected: |
      You have unmerged paths.
        (use "git merge --abort" to abort the merge)

      Unmerged paths:
        (use "git add <file>..." to mark resolution)
      	both modified:   rates.py
