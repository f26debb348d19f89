id: rsync
label: rsync
category: shell
description: Drops the progress of files that arrived whole, and says a folder once.
match:
  commands: ['rsync']
steps:
  - replace: '(\S.*)\n(?:\r? +[\d,.]+[KMG]? +\d+% +\S+/s +[\d:]+ *[\r\n])* +([\d,.]+[KMG]?) 100% +\S+/s +[\d:]+ \(xfe?r#[^()]*\)'
    with: '\1 (\2 bytes)'
  - layout: lists.PATHS
tests:
  - name: a passing run
    command: rsync -a --progress src ../copy
    captured: true
    input: "sending incremental file list\ncreated directory ../copy\nsrc/\nsrc/b:c.py\n\r             20 100% \
      \   0.00kB/s    0:00:00  \r             20 100%    0.00kB/s    0:00:00 (xfr#1, to-chk=6/8)\nsrc/cart.py\n\r\
      \             50 100%   48.83kB/s    0:00:00  \r             50 100%   48.83kB/s    0:00:00 (xfr#2, to-chk=5/8)\n\
      src/order.py\n\r             51 100%   49.80kB/s    0:00:00  \r             51 100%   49.80kB/s    0:00:00\
      \ (xfr#3, to-chk=4/8)\nsrc/price.py\n\r             51 100%   49.80kB/s    0:00:00  \r             51 100%\
      \   49.80kB/s    0:00:00 (xfr#4, to-chk=3/8)\nsrc/refund.py\n\r             52 100%   50.78kB/s    0:00:00\
      \  \r             52 100%   50.78kB/s    0:00:00 (xfr#5, to-chk=2/8)\nsrc/stock.py\n\r             51 100%\
      \   49.80kB/s    0:00:00  \r             51 100%   49.80kB/s    0:00:00 (xfr#6, to-chk=1/8)\nsrc/tax.py\n\r\
      \             49 100%   47.85kB/s    0:00:00  \r             49 100%   47.85kB/s    0:00:00 (xfr#7, to-chk=0/8)\n"
    expected: |
      sending incremental file list
      created directory ../copy
      src/
      src/b:c.py (20 bytes)
      src/cart.py (50 bytes)
      src/order.py (51 bytes)
      src/price.py (51 bytes)
      src/refund.py (52 bytes)
      src/stock.py (51 bytes)
      src/tax.py (49 bytes)
  - name: a failing run
    command: rsync -av docs missing ../copy
    fails: true
    captured: true
    input: |
      sending incremental file list
      rsync: [sender] link_stat "/home/dev/files/missing" failed: No such file or directory (2)
      docs/
      docs/cart.md
      docs/order.md
      docs/price.md
      docs/read me.md
      docs/refund.md
      docs/stock.md
      docs/tax.md

      sent 546 bytes  received 153 bytes  1,398.00 bytes/sec
      total size is 30  speedup is 0.04
      rsync error: some files/attrs were not transferred (see previous errors) (code 23) at main.c(1356) [sender=3.4.4]
    expected: |
      sending incremental file list
      rsync: [sender] link_stat "/home/dev/files/missing" failed: No such file or directory (2)
      docs/
      docs/{cart.md order.md price.md}
      docs/read me.md
      docs/{refund.md stock.md tax.md}

      sent 546 bytes  received 153 bytes  1,398.00 bytes/sec
      total size is 30  speedup is 0.04
      rsync error: some files/attrs were not transferred (see previous errors) (code 23) at main.c(1356) [sender=3.4.4]
