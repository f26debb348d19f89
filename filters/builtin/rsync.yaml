id: rsync
label: rsync
category: shell
description: Drops the progress of files that arrived whole, and says a folder once.
match:
  commands: ['rsync']
  patterns: ['(?:sending|receiving) incremental file list']
steps:
  - replace: '(\S.*)\n(?: +[\d,.]+[KMG]? +\d\d?% .*\n)* +([\d,.]+[KMG]?) 100% .*\(xfe?r#.*'
    with: '\1 \2'
  - layout: paths.fold
tests:
  - name: with progress
    command: rsync -av --progress src/api/ copy
    input: "sending incremental file list\n\
      created directory /srv/shop/copy\n\
      ./\n\
      cart.py\n\
      \r             27 100%    0.00kB/s    0:00:00  \r             27 100%    0.00kB/s    0:00:00 (xfr#1, to-chk=5/7)\n\
      order.py\n\
      \r             27 100%   26.37kB/s    0:00:00  \r             27 100%   26.37kB/s    0:00:00 (xfr#2, to-chk=4/7)\n\
      price.py\n\
      \r             27 100%   26.37kB/s    0:00:00  \r             27 100%   26.37kB/s    0:00:00 (xfr#3, to-chk=3/7)\n\
      stock.py\n\
      \r             27 100%   26.37kB/s    0:00:00  \r             27 100%   26.37kB/s    0:00:00 (xfr#4, to-chk=2/7)\n\
      tax.py\n\
      \r             27 100%   26.37kB/s    0:00:00  \r             27 100%   26.37kB/s    0:00:00 (xfr#5, to-chk=1/7)\n\
      user.py\n\
      \r             27 100%   26.37kB/s    0:00:00  \r             27 100%   26.37kB/s    0:00:00 (xfr#6, to-chk=0/7)\n\
      \n\
      sent 592 bytes  received 173 bytes  1,530.00 bytes/sec\n\
      total size is 162  speedup is 0.21\n\
      "
    expected: |
      sending incremental file list
      created directory /srv/shop/copy
      ./
      cart.py 27
      order.py 27
      price.py 27
      stock.py 27
      tax.py 27
      user.py 27

      sent 592 bytes  received 173 bytes  1,530.00 bytes/sec
      total size is 162  speedup is 0.21
