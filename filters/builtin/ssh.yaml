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
