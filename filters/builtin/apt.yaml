id: apt
label: apt
category: package
description: Drops progress, and lists what was unpacked and set up.
match:
  commands: ['apt|apt-get|dpkg']
run:
  of: apt-get install
  opens: 'Reading package lists\.\.\.(?: Done)?'
  ends: '(?:Processing triggers for|Setting up) \S+ \(\S+\) \.\.\.'
steps:
  - replace: '((?:Selecting previously|Preparing to unpack|Unpacking|Setting up|Processing triggers for|Removing|\(Reading database) .*)\r'
    with: '\1'
  - drop: ['(?:Reading package lists|Building dependency tree|Reading state information)\.\.\.(?: Done)?', '(?:\(Reading database \.\.\.(?: \d+%| \d+ files and directories currently installed\.\))? ?\r?)+']
  - drop: '(?:Selecting previously unselected package \S+\n)?Preparing to unpack \S+ \.\.\.(?=\nUnpacking )'
  - count: 'Get:\d+ (?P<source>\S+ \S+) \S+ \S+ \S+ \S+ \[[\d.,]+ \w+\]'
    as: 'Get: {n} packages from {source}'
    if: 'Fetched .*'
  - cut: 'Unpacking \S+ \(\S+\) \.\.\.'
    as: line(s) on unpacking new packages
    unless: '(?:dpkg: error|E:) .*'
    from: standard
  - list: '(?:Unpacking|Setting up|Processing triggers for|Removing) (?P<item>\S+) \(\S+\)(?: over \(\S+\))? \.\.\.'
  - list: '(?:Unpacking|Setting up|Processing triggers for|Removing) (?P<item>\S+ \(\S+\)) \.\.\.'
    min: 3
tests:
  - name: a passing run
    command: apt-get install -y figlet toilet
    captured: true
    input: "Reading package lists...\nBuilding dependency tree...\nReading state information...\nThe following additional\
      \ packages will be installed:\n  libcaca0 toilet-fonts\nThe following NEW packages will be installed:\n  figlet\
      \ libcaca0 toilet toilet-fonts\n0 upgraded, 4 newly installed, 0 to remove and 163 not upgraded.\nNeed to\
      \ get 884 kB/1084 kB of archives.\nAfter this operation, 2546 kB of additional disk space will be used.\n\
      Get:1 http://registry.example.com/debian bookworm/main amd64 figlet amd64 2.2.5-3+b1 [137 kB]\nGet:2 http://registry.example.com/debian\
      \ bookworm/main amd64 toilet-fonts all 0.3-1.4 [724 kB]\nGet:3 http://registry.example.com/debian bookworm/main\
      \ amd64 toilet amd64 0.3-1.4 [22.6 kB]\ndebconf: delaying package configuration, since apt-utils is not installed\n\
      Fetched 884 kB in 0s (3153 kB/s)\nSelecting previously unselected package figlet.\r\n(Reading database ...\
      \ \r(Reading database ... 5%\r(Reading database ... 10%\r(Reading database ... 15%\r(Reading database ...\
      \ 20%\r(Reading database ... 25%\r(Reading database ... 30%\r(Reading database ... 35%\r(Reading database\
      \ ... 40%\r(Reading database ... 45%\r(Reading database ... 50%\r(Reading database ... 55%\r(Reading database\
      \ ... 60%\r(Reading database ... 65%\r(Reading database ... 70%\r(Reading database ... 75%\r(Reading database\
      \ ... 80%\r(Reading database ... 85%\r(Reading database ... 90%\r(Reading database ... 95%\r(Reading database\
      \ ... 100%\r(Reading database ... 114344 files and directories currently installed.)\r\nPreparing to unpack\
      \ .../figlet_2.2.5-3+b1_amd64.deb ...\r\nUnpacking figlet (2.2.5-3+b1) ...\r\nSelecting previously unselected\
      \ package libcaca0:amd64.\r\nPreparing to unpack .../libcaca0_0.99.beta20-3+deb12u1_amd64.deb ...\r\nUnpacking\
      \ libcaca0:amd64 (0.99.beta20-3+deb12u1) ...\r\nSelecting previously unselected package toilet-fonts.\r\n\
      Preparing to unpack .../toilet-fonts_0.3-1.4_all.deb ...\r\nUnpacking toilet-fonts (0.3-1.4) ...\r\nSelecting\
      \ previously unselected package toilet.\r\nPreparing to unpack .../toilet_0.3-1.4_amd64.deb ...\r\nUnpacking\
      \ toilet (0.3-1.4) ...\r\nSetting up toilet-fonts (0.3-1.4) ...\r\nSetting up libcaca0:amd64 (0.99.beta20-3+deb12u1)\
      \ ...\r\nSetting up toilet (0.3-1.4) ...\r\nupdate-alternatives: using /usr/bin/figlet-toilet to provide /usr/bin/figlet\
      \ (figlet) in auto mode\r\nSetting up figlet (2.2.5-3+b1) ...\r\nupdate-alternatives: using /usr/bin/figlet-figlet\
      \ to provide /usr/bin/figlet (figlet) in auto mode\r\nProcessing triggers for man-db (2.11.2-2) ...\r\nProcessing\
      \ triggers for libc-bin (2.36-9+deb12u14) ...\r\n"
    expected: "The following additional packages will be installed:\n  libcaca0 toilet-fonts\nThe following NEW\
      \ packages will be installed:\n  figlet libcaca0 toilet toilet-fonts\n0 upgraded, 4 newly installed, 0 to\
      \ remove and 163 not upgraded.\nNeed to get 884 kB/1084 kB of archives.\nAfter this operation, 2546 kB of\
      \ additional disk space will be used.\nGet: 3 packages from http://registry.example.com/debian bookworm/main\n\
      debconf: delaying package configuration, since apt-utils is not installed\nFetched 884 kB in 0s (3153 kB/s)\n\
      Unpacking figlet (2.2.5-3+b1) ...\nUnpacking libcaca0:amd64 (0.99.beta20-3+deb12u1) ...\nUnpacking {toilet-fonts\
      \ toilet} (0.3-1.4) ...\nSetting up {toilet-fonts (0.3-1.4), libcaca0:amd64 (0.99.beta20-3+deb12u1), toilet\
      \ (0.3-1.4)} ...\nupdate-alternatives: using /usr/bin/figlet-toilet to provide /usr/bin/figlet (figlet) in\
      \ auto mode\r\nSetting up figlet (2.2.5-3+b1) ...\nupdate-alternatives: using /usr/bin/figlet-figlet to provide\
      \ /usr/bin/figlet (figlet) in auto mode\r\nProcessing triggers for man-db (2.11.2-2) ...\nProcessing triggers\
      \ for libc-bin (2.36-9+deb12u14) ...\n"
  - name: a failing run
    command: apt-get install -y figlet=0.1
    fails: true
    captured: true
    input: |
      Reading package lists...
      Building dependency tree...
      Reading state information...
      Package figlet is not available, but is referred to by another package.
      This may mean that the package is missing, has been obsoleted, or
      is only available from another source

      E: Version '0.1' for 'figlet' was not found
    expected: |
      Package figlet is not available, but is referred to by another package.
      This may mean that the package is missing, has been obsoleted, or
      is only available from another source

      E: Version '0.1' for 'figlet' was not found
