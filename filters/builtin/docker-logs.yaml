id: docker-logs
label: docker logs
category: docker
description: Says a service's name once above its lines.
priority: 70
match:
  commands: ['(?:docker|podman)(?:[ -]compose)? (?:logs|up)']
  patterns: ['[\w-]+[-_]\d+ +\| \S.*\n[\w-]+[-_]\d+ +\| ']
steps:
  - layout: ci_logs.fold_service_names
tests:
  - name: two services
    command: docker compose logs
    input: |
      shop-web-1  | listening on port 80
      shop-web-1  | GET /cart 200
      shop-web-1  | GET /pay 500
      shop-web-1  | Error: no price
      shop-db-1   | ready to accept connections
    expected: |
      [4 lines of shop-web-1]
      listening on port 80
      GET /cart 200
      GET /pay 500
      Error: no price
      shop-db-1   | ready to accept connections
