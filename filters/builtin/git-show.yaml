id: git-show
label: git show
category: git
description: Puts a commit's heading on one line, and treats its patch as git diff's.
match:
  commands: ['git show']
relays: true
steps:
  - noise: patch_headers
  - cutter: patches.generated
  - cutter: patches.context
    from: standard
  - cutter: patches.unchanged_lines
    renderer: true
  - layout: commits.HEADINGS
  - layout: commits.STATS
tests:
  - name: a passing run
    command: git show
    captured: true
    input: |
      commit fd34d26d9b57ba3eaefc7a5dda81cdd057c847bd
      Author: dev <dev@example.com>
      Date:   Tue Dec 29 05:20:56 2026 +0000

          Add a rate to cart
          
          It is needed for exports.

      diff --git a/src/cart.py b/src/cart.py
      index 21dea40..60b9229 100644
      --- a/src/cart.py
      +++ b/src/cart.py
      @@ -3,3 +3,4 @@ LIMIT = 5
       
       def cart():
           return LIMIT
      +RATE = 2
    expected: |
      [by dev <dev@example.com>, 2026 +0000]
      fd34d26d9b57ba3eaefc7a5dda81cdd057c847bd Dec 29 05:20:56 Add a rate to cart
          
          It is needed for exports.

      --- a/src/cart.py
      +++ b/src/cart.py
      @@ -3,3 +3,4 @@ LIMIT = 5
       
       def cart():
           return LIMIT
      +RATE = 2
  - name: a failing run
    command: git show missing
    fails: true
    captured: true
    input: |
      fatal: ambiguous argument 'missing': unknown revision or path not in the working tree.
      Use '--' to separate paths from revisions, like this:
      'git <command> [<revision>...] -- [<file>...]'
    expected: |
      fatal: ambiguous argument 'missing': unknown revision or path not in the working tree.
      Use '--' to separate paths from revisions, like this:
      'git <command> [<revision>...] -- [<file>...]'
