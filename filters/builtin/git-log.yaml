id: git-log
label: git log
category: git
description: Puts each commit's heading on one line. Cuts shorten hashes and times.
match:
  commands: ['git log']
  patterns: ['commit [0-9a-f]{40}']
steps:
  - layout: commits.compact
  - layout: commits.compact_stats
tests:
  - name: two commits
    command: git log -n2
    input: |
      commit cdac12f19ee278ba2207a509be12a1c7960177df
      Author: dev <dev@example.com>
      Date:   Sat Dec 26 04:33:07 2026 +0000

          Add rate 5

      commit 9345dc42b381ecf37471aa1ad5808a4c7dedcf5a
      Author: dev <dev@example.com>
      Date:   Sat Dec 26 04:33:07 2026 +0000

          Add rate 4
    expected: |
      [by dev <dev@example.com>, 2026 +0000]
      cdac12f19ee278ba2207a509be12a1c7960177df Dec 26 04:33:07 Add rate 5
      9345dc42b381ecf37471aa1ad5808a4c7dedcf5a Dec 26 04:33:07 Add rate 4
  - name: with files
    command: git log --stat
    intensity: standard
    input: |
      commit cdac12f19ee278ba2207a509be12a1c7960177df
      Author: dev <dev@example.com>
      Date:   Sat Dec 26 04:33:07 2026 +0000

          Add rate 5

       f5.py    | 1 +
       rates.py | 1 +
       2 files changed, 2 insertions(+)

      commit 9345dc42b381ecf37471aa1ad5808a4c7dedcf5a
      Author: dev <dev@example.com>
      Date:   Sat Dec 26 04:33:07 2026 +0000

          Add rate 4

       f4.py    | 1 +
       rates.py | 1 +
       2 files changed, 2 insertions(+)

      commit 265a3484d27eb6692688eefc3acab65527303d01
      Author: dev <dev@example.com>
      Date:   Sat Dec 26 04:33:07 2026 +0000

          Add rate 3

       f3.py    | 1 +
       rates.py | 1 +
       2 files changed, 2 insertions(+)

      commit 7c0ea7be58d73e5215679b5aea36be57d9ba0db2
      Author: dev <dev@example.com>
      Date:   Sat Dec 26 04:33:07 2026 +0000

          Add rate 2

       f2.py    | 1 +
       rates.py | 1 +
       2 files changed, 2 insertions(+)

      commit 7cf22e36bf331eb72be8b2c9c134495d5855b9c6
      Author: dev <dev@example.com>
      Date:   Sat Dec 26 04:33:06 2026 +0000

          Add rate 1

       f1.py    | 1 +
       rates.py | 1 +
       2 files changed, 2 insertions(+)
    expected: |
      [by dev <dev@example.com>, 2026 +0000]
      cdac12f19 Dec 26 Add rate 5
       f5.py +1, rates.py +1
      9345dc42b Dec 26 Add rate 4
       f4.py +1, rates.py +1
      265a3484d Dec 26 Add rate 3
       f3.py +1, rates.py +1
      7c0ea7be5 Dec 26 Add rate 2
       f2.py +1, rates.py +1
      7cf22e36b Dec 26 Add rate 1
       f1.py +1, rates.py +1
      [5 commits' full hashes, times of day and totals omitted]
