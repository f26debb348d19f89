id: git-diff
label: git diff
category: git
description: Drops headers that repeat the file's name. Cuts narrow the context and leave out lock files.
match:
  commands: ['git diff|diff|gh pr diff']
steps:
  - noise: patch_headers
  - cutter: patches.generated
  - cutter: patches.context
    from: standard
  - cutter: patches.unchanged_lines
    renderer: true
  - layout: commits.STATS
  - list: '(?=\w)\S*/(?P<item>[^\s/]+)'
    min: 3
tests:
  - name: a passing run
    command: git diff src/tax.py src/cart.py
    captured: true
    input: |
      diff --git a/src/cart.py b/src/cart.py
      index 60b9229..521194c 100644
      --- a/src/cart.py
      +++ b/src/cart.py
      @@ -1,5 +1,5 @@
       import os
      -LIMIT = 5
      +LIMIT = 6
       
       def cart():
           return LIMIT
      diff --git a/src/tax.py b/src/tax.py
      index 44f690f..c2e0b17 100644
      --- a/src/tax.py
      +++ b/src/tax.py
      @@ -1,5 +1,5 @@
       import os
      -LIMIT = 5
      +LIMIT = 6
       
       def tax():
           return LIMIT
    expected: |
      --- a/src/cart.py
      +++ b/src/cart.py
      @@ -1,5 +1,5 @@
       import os
      -LIMIT = 5
      +LIMIT = 6
       
       def cart():
           return LIMIT
      --- a/src/tax.py
      +++ b/src/tax.py
      @@ -1,5 +1,5 @@
       import os
      -LIMIT = 5
      +LIMIT = 6
       
       def tax():
           return LIMIT
  - name: a failing run
    command: git diff --exit-code --stat
    fails: true
    captured: true
    input: |2
       src/cart.py  | 2 +-
       src/stock.py | 2 +-
       src/tax.py   | 2 +-
       3 files changed, 3 insertions(+), 3 deletions(-)
    expected: |2
       src/cart.py +1 -1
       src/stock.py +1 -1
       src/tax.py +1 -1
       3 files changed, 3 insertions(+), 3 deletions(-)
  - name: the renderer
    command: git diff src/tax.py src/cart.py
    captured: true
    intensity: standard
    renderers: true
    input: |
      diff --git a/src/cart.py b/src/cart.py
      index 60b9229..521194c 100644
      --- a/src/cart.py
      +++ b/src/cart.py
      @@ -1,5 +1,5 @@
       import os
      -LIMIT = 5
      +LIMIT = 6
       
       def cart():
           return LIMIT
      diff --git a/src/tax.py b/src/tax.py
      index 44f690f..c2e0b17 100644
      --- a/src/tax.py
      +++ b/src/tax.py
      @@ -1,5 +1,5 @@
       import os
      -LIMIT = 5
      +LIMIT = 6
       
       def tax():
           return LIMIT
    expected: |
      [8 unchanged lines omitted; this is no longer a patch]
      --- a/src/cart.py
      +++ b/src/cart.py
      @@ -1,5 +1,5 @@
      -LIMIT = 5
      +LIMIT = 6
      --- a/src/tax.py
      +++ b/src/tax.py
      @@ -1,5 +1,5 @@
      -LIMIT = 5
      +LIMIT = 6
