id: git-show
label: git show
category: git
description: Puts a commit's heading on one line.
match:
  commands: ['git show']
steps:
  - layout: commits.compact
tests:
  - name: a commit with its patch
    command: git show
    input: |
      commit cdac12f19ee278ba2207a509be12a1c7960177df
      Author: dev <dev@example.com>
      Date:   Sat Dec 26 04:33:07 2026 +0000

          Add rate 5

      diff --git a/rates.py b/rates.py
      index 1fb5fb1..277161c 100644
      --- a/rates.py
      +++ b/rates.py
      @@ -2,3 +2,4 @@ rate_1 = 1
       rate_2 = 1
       rate_3 = 1
       rate_4 = 1
      +rate_5 = 1
    expected: |
      [by dev <dev@example.com>, 2026 +0000]
      cdac12f19ee278ba2207a509be12a1c7960177df Dec 26 04:33:07 Add rate 5
      diff --git a/rates.py b/rates.py
      index 1fb5fb1..277161c 100644
      --- a/rates.py
      +++ b/rates.py
      @@ -2,3 +2,4 @@ rate_1 = 1
       rate_2 = 1
       rate_3 = 1
       rate_4 = 1
      +rate_5 = 1
