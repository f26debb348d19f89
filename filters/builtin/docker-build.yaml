id: docker-build
label: docker build and pull
category: docker
description: Drops the progress of layers, and the step's number and time before each line.
priority: 70
match:
  commands: ['(?:docker|podman)(?:[ -]compose)? (?:build|buildx|pull|push|up|run)']
steps:
  - drop: ['#\d+ (?:extracting )?sha256:[0-9a-f]{64}[\d. /kMGBs]*(?:done)?', '#\d+ transferring \w+: .*', ' ?[0-9a-f]{12}:? (?:Pulling fs layer|Waiting|Preparing|Verifying Checksum|Download complete|(?:Downloading|Extracting) +\[.*)', ' ---> (?:Running in )?[0-9a-f]{12}(?=\n(?:Step| --->))']
  - fold: ' ?[0-9a-f]{12}:? (?P<state>Pull complete|Already exists|Pushed|Layer already exists)'
    as: '{n} layers: {state}'
  - layout: ci_logs.fold_build_steps
tests:
  - name: a failed step
    command: docker build .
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
      [3 lines of #6]
      npm error code EUSAGE
      npm error The lock file is missing
      npm error Run npm install first
      #6 ERROR: process "/bin/sh -c npm ci" did not complete successfully: exit code: 1
