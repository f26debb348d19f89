id: git-status
label: git status
category: git
description: Drops git's standing hints, and says each kind of change once.
match:
  commands: ['git (?:status|commit)']
run:
  of: git status
  opens: 'On branch \S+'
  closes: 'no changes added to commit .*|nothing added to commit .*|nothing to commit.*'
  ends: '\t\S.*|no changes added to commit .*|nothing (?:added )?to commit.*'
steps:
  - drop: '  \(use "git (?:add|restore|checkout --|reset HEAD|rm --cached)\S* .*<file>\.\.\." to (?!mark).*\)'
  - list: '\t(?:modified|new file|deleted): +(?P<item>\S+)'
  - list: ' (?:create|delete) mode \d+ (?P<item>\S+)'
tests:
  - name: a passing run
    command: git status
    captured: true
    input: |
      On branch main
      Changes not staged for commit:
        (use "git add <file>..." to update what will be committed)
        (use "git restore <file>..." to discard changes in working directory)
      	modified:   src/cart.py
      	modified:   src/stock.py
      	modified:   src/tax.py

      Untracked files:
        (use "git add <file>..." to include in what will be committed)
      	notes.txt

      no changes added to commit (use "git add" and/or "git commit -a")
    expected: |
      On branch main
      Changes not staged for commit:
      	modified:   {src/cart.py src/stock.py src/tax.py}

      Untracked files:
      	notes.txt

      no changes added to commit (use "git add" and/or "git commit -a")
  - name: a failing run
    command: git status
    fails: true
    captured: true
    input: |
      fatal: not a git repository (or any of the parent directories): .git
    expected: |
      fatal: not a git repository (or any of the parent directories): .git
