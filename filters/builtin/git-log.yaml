id: git-log
label: git log
category: git
description: Puts each commit's heading on one line. Cuts shorten hashes and times.
match:
  commands: ['git log']
run:
  of: git log
  opens: 'commit [0-9a-f]{40}(?: \(.*\))?\n(?:Merge|Author): .*'
  ends: '[-+ \\].*'
steps:
  - noise: patch_headers
  - cutter: patches.generated
  - cutter: patches.context
    from: standard
  - cutter: patches.unchanged_lines
    renderer: true
  - cutter: listings.commit_details
    from: standard
  - layout: commits.HEADINGS
  - layout: commits.STATS
tests:
  - name: a passing run
    command: git log --stat -2
    captured: true
    input: |
      commit fd34d26d9b57ba3eaefc7a5dda81cdd057c847bd
      Author: dev <dev@example.com>
      Date:   Tue Dec 29 05:20:56 2026 +0000

          Add a rate to cart
          
          It is needed for exports.

       src/cart.py | 1 +
       1 file changed, 1 insertion(+)

      commit 08faa5b014ae52a95935da361f09c3deb6774a52
      Author: dev <dev@example.com>
      Date:   Tue Dec 29 05:20:55 2026 +0000

          Add a rate to tax
          
          It is needed for exports.

       src/tax.py | 1 +
       1 file changed, 1 insertion(+)
    expected: |
      [by dev <dev@example.com>, 2026 +0000]
      fd34d26d9b57ba3eaefc7a5dda81cdd057c847bd Dec 29 05:20:56 Add a rate to cart
          
          It is needed for exports.

       src/cart.py +1
       1 file changed, 1 insertion(+)
      08faa5b014ae52a95935da361f09c3deb6774a52 Dec 29 05:20:55 Add a rate to tax
          
          It is needed for exports.

       src/tax.py +1
       1 file changed, 1 insertion(+)
  - name: a failing run
    command: git log missing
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
