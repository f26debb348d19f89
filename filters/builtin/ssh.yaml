id: ssh
label: ssh
category: shell
description: Lists the keys that do not exist. Cuts leave out debug2 and debug3.
match:
  commands: ['ssh|scp|sftp']
relays: true
steps:
  - cut: 'debug[23]: .*'
    as: line(s) of debug2 and debug3
  - list: 'debug1: identity file (?P<item>\S+) type -1'
tests:
  - name: a failing run
    command: ssh -F /dev/null -v -p 2222 -o BatchMode=yes 127.0.0.1
    fails: true
    captured: true
    input: "OpenSSH_9.2p1 Debian-2+deb12u6, OpenSSL 3.0.19 27 Jan 2026\r\ndebug1: Reading configuration data /dev/null\r\
      \nPseudo-terminal will not be allocated because stdin is not a terminal.\r\ndebug1: Connecting to 127.0.0.1\
      \ [127.0.0.1] port 2222.\r\ndebug1: connect to address 127.0.0.1 port 2222: Connection refused\r\nssh: connect\
      \ to host 127.0.0.1 port 2222: Connection refused\r\n"
    expected: |
      OpenSSH_9.2p1 Debian-2+deb12u6, OpenSSL 3.0.19 27 Jan 2026
      debug1: Reading configuration data /dev/null
      Pseudo-terminal will not be allocated because stdin is not a terminal.
      debug1: Connecting to 127.0.0.1 [127.0.0.1] port 2222.
      debug1: connect to address 127.0.0.1 port 2222: Connection refused
      ssh: connect to host 127.0.0.1 port 2222: Connection refused
  - name: a refused key
    command: ssh -vv build
    fails: true
    intensity: standard
    input: |
      debug1: identity file .ssh/id_rsa type -1
      debug1: identity file .ssh/id_ecdsa type -1
      debug1: identity file .ssh/id_dsa type -1
      debug2: local client KEXINIT proposal
      debug2: compression ctos: none,zlib
      debug2: compression stoc: none,zlib
      dev@build: Permission denied (publickey).
    expected: |
      debug1: identity file {.ssh/id_rsa .ssh/id_ecdsa .ssh/id_dsa} type -1
      [3 lines of debug2 and debug3 omitted]
      dev@build: Permission denied (publickey).
  - name: a login
    command: ssh -v build
    input: |
      debug1: identity file .ssh/id_rsa type -1
      debug1: identity file .ssh/id_ecdsa type -1
      debug1: identity file .ssh/id_ed25519 type 3
      debug1: Exit status 0
    expected: |
      debug1: identity file {.ssh/id_rsa .ssh/id_ecdsa} type -1
      debug1: identity file .ssh/id_ed25519 type 3
      debug1: Exit status 0
