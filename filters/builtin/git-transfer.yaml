id: git-transfer
label: git fetch, clone and push
category: git
description: Drops progress, and lists new branches and tags by name.
match:
  commands: ['git (?:fetch|pull|push|clone)']
  patterns: [' \* \[new (?:tag|branch)\]', '(?:remote: )?Enumerating objects']
steps:
  - drop: '(?:remote: )?(?:(?:Counting|Compressing|Receiving|Writing|Unpacking) objects|Resolving deltas|Updating files): +\d+% \(\d+/\d+\)(?:, [\d.]+ \w+ \| [\d.]+ \w+/s)?(?:, done\.)? *'
  - fold: ' \* \[new tag\] +(?P<item>\S+) +-> (?P=item)'
    as: ' * new tags: {items}'
    per: run
  - fold: ' \* \[new branch\] +(?P<item>\S+) +-> (?P<remote>[^/\s]+)/(?P=item)'
    as: ' * new branches in {remote}/: {items}'
    per: run
  - layout: commits.compact_stats
tests:
  - name: a fetch
    command: git fetch
    input: |
      remote: Counting objects: 100% (9/9), done.
      From example.com:shop
       * [new tag]         v1.0.0     -> v1.0.0
       * [new tag]         v1.1.0     -> v1.1.0
       * [new tag]         v1.2.0     -> v1.2.0
       ! [rejected]        v2.0.0     -> v2.0.0  (would clobber existing tag)
    expected: |
      From example.com:shop
       * new tags: v1.0.0 v1.1.0 v1.2.0
       ! [rejected]        v2.0.0     -> v2.0.0  (would clobber existing tag)
