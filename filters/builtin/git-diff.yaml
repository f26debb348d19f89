id: git-diff
label: git diff
category: git
description: Drops headers that repeat the file's name. Cuts narrow the context and leave out lock files.
match:
  commands: ['git diff|diff']
steps:
  - layout: patches.trim_headers
  - layout: commits.compact_stats
  - layout: patches.cut_generated
    from: minimal
  - layout: patches.cut_context
    from: standard
  - layout: patches.changed_lines
    from: minimal
    renderer: true
tests:
  - name: two files
    command: git diff
    input: |
      diff --git a/f1.py b/f1.py
      index d00491f..a460078 100644
      --- a/f1.py
      +++ b/f1.py
      @@ -1 +1,2 @@
       1
      +x
      diff --git a/f2.py b/f2.py
      index 0cfbf08..3331dbf 100644
      --- a/f2.py
      +++ b/f2.py
      @@ -1 +1,2 @@
       2
      +x
    expected: |
      --- a/f1.py
      +++ b/f1.py
      @@ -1 +1,2 @@
       1
      +x
      --- a/f2.py
      +++ b/f2.py
      @@ -1 +1,2 @@
       2
      +x
  - name: a summary
    command: git diff --stat
    input: |2
       f1.py | 1 +
       f2.py | 1 +
       f3.py | 1 +
       f4.py | 1 +
       4 files changed, 4 insertions(+)
    expected: |2
       f1.py +1
       f2.py +1
       f3.py +1
       f4.py +1
       4 files changed, 4 insertions(+)
  - name: changed lines alone
    command: git diff
    intensity: standard
    renderers: true
    input: |
      diff --git a/f1.py b/f1.py
      index d00491f..a460078 100644
      --- a/f1.py
      +++ b/f1.py
      @@ -1 +1,2 @@
       1
      +x
      diff --git a/f2.py b/f2.py
      index 0cfbf08..3331dbf 100644
      --- a/f2.py
      +++ b/f2.py
      @@ -1 +1,2 @@
       2
      +x
    expected: |
      [2 unchanged lines omitted; this is no longer a patch]
      --- a/f1.py
      +++ b/f1.py
      @@ -1 +1,2 @@
      +x
      --- a/f2.py
      +++ b/f2.py
      @@ -1 +1,2 @@
      +x
