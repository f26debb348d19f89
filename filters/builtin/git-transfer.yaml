id: git-transfer
label: git fetch, clone and push
category: git
description: Keeps the last line of each progress, and lists new branches and tags.
match:
  commands: ['git (?:fetch|pull|push|clone|merge)']
steps:
  - replace: '(?:(?:remote: )?(?:(?:Counting|Compressing|Receiving|Writing|Unpacking) objects|Resolving deltas|Updating files): +\d+% \(\d+/\d+\)(?:, [\d.]+ \w+ \| [\d.]+ \w+/s)? *\r)*+((?:remote: )?[\w ]+: 100% \(\d+/\d+\)(?:, [\d.]+ \w+ \| [\d.]+ \w+/s)?, done\.) *'
    with: '\1'
  - replace: '( \* \[new (?:tag|branch)\]) +(\S+) +(-> \S+)'
    with: '\1 \2 \3'
  - list: ' \* \[new (?:tag|branch)\] (?P<item>\S+ -> \S+)'
  - list: ' (?:create|delete) mode \d+ (?P<item>\S+)'
  - layout: commits.STATS
tests:
  - name: a passing run
    command: git fetch --progress
    captured: true
    input: |
      From /home/dev/g/.
       * [new branch]      fix/one    -> origin/fix/one
       * [new branch]      fix/three  -> origin/fix/three
       * [new branch]      fix/two    -> origin/fix/two
    expected: |
      From /home/dev/g/.
       * [new branch] {fix/one -> origin/fix/one, fix/three -> origin/fix/three, fix/two -> origin/fix/two}
  - name: a failing run
    command: git push origin missing
    fails: true
    captured: true
    input: |
      error: src refspec missing does not match any
      error: failed to push some refs to '/home/dev/g/.'
    expected: |
      error: src refspec missing does not match any
      error: failed to push some refs to '/home/dev/g/.'
