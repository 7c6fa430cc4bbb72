name: croupier

x-node: &node
  build:
    context: .
    dockerfile: deploy/Dockerfile
  environment:
    CROUPIER_REDIS_URL: redis://redis:6379
  depends_on:
    redis:
      condition: service_healthy
  restart: unless-stopped

services:
  # It holds every live card and has no password, so its port isn't published.
  redis:
    image: redis:8
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --save, "", --maxmemory-policy, noeviction]
    volumes:
      - redis-data:/data
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 2s
      retries: 30
    restart: unless-stopped

  api:
    <<: *node
    command: [api, --host, 0.0.0.0]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/readyz', timeout=3)"]
      interval: 10s

  worker:
    <<: *node
    command: [worker]

volumes:
  redis-data:
