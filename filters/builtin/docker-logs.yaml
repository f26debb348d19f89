id: docker-logs
label: Logs of containers and services
category: docker
description: Says once how neighbouring lines of a log begin, and counts equal ones.
match:
  commands: ['(?:docker|podman)(?:[ -]compose)? logs|(?:docker|podman)[ -]compose up|(?:kubectl|oc) logs|journalctl']
relays: true
steps:
  - layout: repeats.equal_lines
  - layout: repeats.LOG
tests:
  - name: two services
    command: docker compose logs
    input: |
      storefront-web-1  | listening on port 80
      storefront-web-1  | GET /cart 200
      storefront-web-1  | GET /pay 200
      storefront-web-1  | GET /help 200
      storefront-web-1  | GET /news 200
      storefront-web-1  | GET /jobs 200
      storefront-web-1  | GET / 200
      storefront-web-1  | Error: no price
      storefront-db-1   | waiting for a connection
      storefront-db-1   | waiting for a connection
      storefront-db-1   | waiting for a connection
      storefront-db-1   | waiting for a connection
    expected: |
      [the next 7 lines start with "storefront-web-1  | "]
      listening on port 80
      GET /cart 200
      GET /pay 200
      GET /help 200
      GET /news 200
      GET /jobs 200
      GET / 200
      storefront-web-1  | Error: no price
      storefront-db-1   | waiting for a connection
      [line repeated 4x]
  - name: no container
    command: docker logs web
    fails: true
    input: |
      Error response from daemon: No such container: web
    expected: |
      Error response from daemon: No such container: web
