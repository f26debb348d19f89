id: ssh
label: ssh
category: shell
description: Counts the debugging lines about keys that do not exist. Cuts leave out debug2 and debug3.
match:
  commands: ['ssh|scp|sftp']
  patterns: ['debug1: ']
steps:
  - fold: 'debug1: identity file (?P<item>\S+) type -1'
    as: 'debug1: identity files of type -1: {items}'
  - cut: 'debug[23]: .*'
    as: line(s) of debug2 and debug3
tests:
  - name: a refused key
    command: ssh -vv build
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
      debug1: identity files of type -1: .ssh/id_rsa .ssh/id_ecdsa .ssh/id_dsa
      [3 lines of debug2 and debug3 omitted]
      dev@build: Permission denied (publickey).
