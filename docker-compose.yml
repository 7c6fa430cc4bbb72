# Croupier on one machine, at http://127.0.0.1:8000. docs/operating.md is the runbook.
name: croupier

x-node: &node
  build:
    context: .
    dockerfile: deploy/Dockerfile
  env_file:
    - {path: .env, required: false}  # so that any of Croupier's settings can go there
  environment:
    CROUPIER_REDIS_URL: redis://redis:6379
    CROUPIER_OPERATOR_TOKEN: ${CROUPIER_OPERATOR_TOKEN:-}
    CROUPIER_SIGNING_KEY: ${CROUPIER_SIGNING_KEY:-}
    CROUPIER_ALLOWED_ORIGINS: ${CROUPIER_ALLOWED_ORIGINS:-}
    # Docker picks its network from these ranges. The nodes publish no port, and nginx sets X-Forwarded-For.
    CROUPIER_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
    CROUPIER_ARCHIVE_URL: ${CROUPIER_ARCHIVE_URL-file:///archive}
    CROUPIER_ARCHIVE_AFTER_S: ${CROUPIER_ARCHIVE_AFTER_S:-}
    CROUPIER_OIDC_ISSUER: ${CROUPIER_OIDC_ISSUER:-}
    CROUPIER_OIDC_CLIENT_ID: ${CROUPIER_OIDC_CLIENT_ID:-}
    CROUPIER_OIDC_CLIENT_SECRET: ${CROUPIER_OIDC_CLIENT_SECRET:-}
    CROUPIER_OIDC_NAME: ${CROUPIER_OIDC_NAME:-}
    # For an s3:// archive. Each is passed on only if it is set.
    AWS_ACCESS_KEY_ID:
    AWS_SECRET_ACCESS_KEY:
    AWS_REGION:
    AWS_ENDPOINT_URL:
  volumes:
    - archive:/archive
  depends_on:
    redis:
      condition: service_healthy
  init: true
  restart: unless-stopped
  stop_grace_period: 30s

services:
  # Redis holds every live card and has no password, so its port isn't published.
  redis:
    image: redis:8
    command: >-
      redis-server --appendonly yes --appendfsync always --save ""
      --maxmemory ${REDIS_MAXMEMORY:-2gb} --maxmemory-policy noeviction --repl-diskless-sync-delay 0
    volumes:
      - redis-data:/data
    healthcheck:
      test: [CMD-SHELL, redis-cli -p 6379 ping | grep -q PONG]
      interval: 2s
      start_period: 5m  # Redis loads its whole append-only file before it answers
    restart: unless-stopped

  api:
    <<: *node
    command: api --host 0.0.0.0 --port 8000 --metrics-host 0.0.0.0 --metrics-port 9100
    scale: ${API_NODES:-2}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/readyz', timeout=3)"]
      interval: 5s
      start_period: 30s

  worker:
    <<: *node
    command: worker --metrics-host 0.0.0.0 --metrics-port 9100
    scale: ${WORKERS:-2}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:9100/metrics', timeout=3)"]
      interval: 5s
      start_period: 30s

  nginx:
    image: nginx:1.30-alpine
    user: nginx
    command: [sh, /etc/croupier/start-nginx.sh, compose, "${COMPOSE_PROJECT_NAME}"]
    environment:
      CROUPIER_ALLOWED_ORIGINS: ${CROUPIER_ALLOWED_ORIGINS:-}
    # nginx also looks up the names of nodes that don't exist yet. With this, Docker asks no outside server for them.
    dns_opt: ["ndots:1"]
    volumes:
      - ./deploy/nginx.conf:/etc/croupier/nginx.conf:ro
      - ./deploy/start-nginx.sh:/etc/croupier/start-nginx.sh:ro
    ports:
      - ${PUBLISH:-127.0.0.1:8000}:8080
    depends_on:
      api:
        condition: service_healthy
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/healthz"]
      interval: 5s
    restart: unless-stopped

  # HTTPS, for a public server. It runs only if .env has COMPOSE_PROFILES=https. See docs/public-server.md.
  caddy:
    image: caddy:2.11-alpine
    profiles: [https]
    command: [caddy, run, --config, /etc/caddy/Caddyfile]
    environment:
      DOMAIN: ${DOMAIN:-localhost}
      UPSTREAM: nginx:8081
      CROUPIER_ALLOWED_ORIGINS: ${CROUPIER_ALLOWED_ORIGINS:-}
    volumes:
      - ./deploy/Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    # IPv4 only. Docker would relay IPv6 clients from an address of its own, and they would all share one limit.
    ports: ["0.0.0.0:80:80", "0.0.0.0:443:443", "0.0.0.0:443:443/udp"]
    depends_on:
      nginx:
        condition: service_healthy
    restart: unless-stopped

volumes:
  archive:
  certificates:
  redis-data:
