# Two replicas behind a load balancer, on one PostgreSQL. docs/teams.md has the steps.
name: tersewire

x-replica: &replica
  build: .
  user: ${RUN_AS:?the user id that owns the secrets folder}
  environment:
    TERSEWIRE_DATABASE_URL: postgresql://tersewire:${POSTGRES_PASSWORD:?}@database/tersewire
    TERSEWIRE_SEALING_KEY: ${TERSEWIRE_SEALING_KEY:-} # if empty, the password seals
  secrets: [tls.crt, tls.key, team-ca.pem]
  depends_on:
    database: {condition: service_healthy}
  stop_grace_period: 610s # SIGTERM waits up to ten minutes for replies
  restart: unless-stopped

services:
  replica-1: *replica
  replica-2: *replica

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: tersewire
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=tersewire]
      interval: 2s
      retries: 30
    restart: unless-stopped

  balancer:
    image: haproxy:lts
    ports: ["8080:8080", "20128:20128"]
    configs:
      - {source: haproxy, target: /usr/local/etc/haproxy/haproxy.cfg}
    restart: unless-stopped

volumes:
  database:

secrets:
  tls.crt: {file: secrets/tls.crt}
  tls.key: {file: secrets/tls.key}
  team-ca.pem: {file: secrets/team-ca.pem}

configs:
  # It passes TCP through, so TLS ends at the replicas.
  haproxy:
    content: |
      resolvers local
        parse-resolv-conf
      defaults
        mode tcp
        timeout connect 3s
        timeout client 1h
        timeout server 1h
        option redispatch 1
        option httpchk GET /readyz?degraded=ok
        default-server check port 20128 check-ssl verify none inter 2s resolvers local init-addr libc,none
      listen proxy
        bind :8080
        balance leastconn
        server one replica-1:8080
        server two replica-2:8080
      listen control
        bind :20128
        balance source # an MCP session stays with one replica
        server one replica-1:20128
        server two replica-2:20128
