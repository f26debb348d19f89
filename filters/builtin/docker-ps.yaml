id: docker-ps
label: docker ps
category: docker
description: Removes the padding of the table.
match:
  commands: ['(?:docker|podman)(?:[ -]compose)? (?:ps|images|\w+ ls)']
steps:
  - layout: tables.UNPADDED
tests:
  - name: an empty cell
    command: docker ps -a
    input: |
      CONTAINER ID   IMAGE      STATUS                     PORTS                  NAMES
      3f1a9c2b7d10   shop:1.2   Up 2 hours                 0.0.0.0:80->80/tcp     web
      91bc04e7aa52   postgres   Up 2 hours (healthy)       5432/tcp               db
      c07d5e11f3b8   shop:1.2   Exited (1) 3 minutes ago                          worker
    expected: |
      CONTAINER ID|IMAGE|STATUS|PORTS|NAMES
      3f1a9c2b7d10|shop:1.2|Up 2 hours|0.0.0.0:80->80/tcp|web
      91bc04e7aa52|postgres|Up 2 hours (healthy)|5432/tcp|db
      c07d5e11f3b8|shop:1.2|Exited (1) 3 minutes ago||worker
  - name: no daemon
    command: docker ps
    fails: true
    input: |
      Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?
    expected: |
      Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?
