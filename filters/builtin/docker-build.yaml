id: docker-build
label: docker build and pull
category: docker
description: Drops the progress of layers.
match:
  commands: ['(?:docker|podman)(?:[ -]compose)? (?:build|buildx build|pull|push)']
steps:
  # Only where the work has ended: otherwise these lines say how far it got.
  - drop: '(#\d+) (?:extracting )?sha256:[0-9a-f]{64}[\d. /kMGBs]*(?:done|(?=(?:\n.*+){0,20}?\n\1 ))'
    if: '#\d+ (?:exporting to .*|\[[^\]]*\] (?:RUN|COPY|WORKDIR|ADD) .*)'
  - drop: ' ?[0-9a-f]{12}:? (?:Pulling fs layer|Waiting|Preparing|Verifying Checksum|Download complete|(?:Downloading|Extracting) +\[.*)'
    if: '\S+: digest: sha256:.*|Status: .*|.* Pulled *'
  - list: ' ?(?P<item>[0-9a-f]{12}):? (?:Pull complete|Already exists|Pushed|Layer already exists)'
tests:
  - name: a failed step
    command: docker build .
    fails: true
    input: |
      #4 [1/3] FROM example.com/node:20
      #4 sha256:0f3c6a1d5b7e49c2a8d90e1f2b3c4d5e6f708192a3b4c5d6e7f8091a2b3c4d5e 12.5MB / 49.5MB 0.4s
      #4 DONE 2.1s

      #6 [3/3] RUN npm ci
      #6 0.412 npm error code EUSAGE
      #6 0.413 npm error The lock file is missing
      #6 0.413 npm error Run npm install first
      #6 ERROR: process "/bin/sh -c npm ci" did not complete successfully: exit code: 1
    expected: |
      #4 [1/3] FROM example.com/node:20
      #4 DONE 2.1s

      #6 [3/3] RUN npm ci
      #6 0.412 npm error code EUSAGE
      #6 0.413 npm error The lock file is missing
      #6 0.413 npm error Run npm install first
      #6 ERROR: process "/bin/sh -c npm ci" did not complete successfully: exit code: 1
  - name: a pull
    command: docker pull shop
    input: |
      latest: Pulling from library/shop
      0f3c6a1d5b7e: Pulling fs layer
      49c2a8d90e1f: Pulling fs layer
      0f3c6a1d5b7e: Pull complete
      49c2a8d90e1f: Pull complete
      Status: Downloaded newer image for shop:latest
    expected: |
      latest: Pulling from library/shop
      {0f3c6a1d5b7e 49c2a8d90e1f}: Pull complete
      Status: Downloaded newer image for shop:latest
