# The services of compose.cluster.yml. Paths are from the repository's root.

x-answers: &answers
  test: [CMD-SHELL, redis-cli -p 6379 ping | grep -q PONG]
  interval: 2s
  start_period: 5m

x-cluster-node: &cluster-node
  image: redis:8
  command: >-
    redis-server --appendonly yes --appendfsync always --save ""
    --maxmemory ${REDIS_MAXMEMORY:-1gb} --maxmemory-policy noeviction --repl-diskless-sync-delay 0
    --cluster-enabled yes --cluster-node-timeout 3000 --cluster-require-full-coverage no
  healthcheck: *answers
  restart: unless-stopped

x-node: &node
  environment:
    CROUPIER_REDIS_URL: redis://172.28.0.11:6379
    CROUPIER_QUEUE_URL: redis://queue:6379
  depends_on: !override
    cluster: {condition: service_completed_successfully}
    queue: {condition: service_healthy}

services:
  # Cluster nodes remember each other by address, so these must not change between restarts.
  redis-1:
    <<: *cluster-node
    volumes: [redis-1:/data]
    networks: {default: {ipv4_address: 172.28.0.11}}
  redis-2:
    <<: *cluster-node
    volumes: [redis-2:/data]
    networks: {default: {ipv4_address: 172.28.0.12}}
  redis-3:
    <<: *cluster-node
    volumes: [redis-3:/data]
    networks: {default: {ipv4_address: 172.28.0.13}}
  redis-4:
    <<: *cluster-node
    volumes: [redis-4:/data]
    networks: {default: {ipv4_address: 172.28.0.14}}
  redis-5:
    <<: *cluster-node
    volumes: [redis-5:/data]
    networks: {default: {ipv4_address: 172.28.0.15}}
  redis-6:
    <<: *cluster-node
    volumes: [redis-6:/data]
    networks: {default: {ipv4_address: 172.28.0.16}}

  # Forms the Cluster on the first start. On every start, waits until the Cluster is healthy.
  cluster:
    image: redis:8
    command:
      - sh
      - -ec
      - |
        if redis-cli -u redis://172.28.0.11:6379 cluster info | grep -q cluster_slots_assigned:0; then
          redis-cli --cluster create --cluster-yes --cluster-replicas 1 \
            172.28.0.11:6379 172.28.0.12:6379 172.28.0.13:6379 172.28.0.14:6379 172.28.0.15:6379 172.28.0.16:6379
        fi
        until redis-cli -u redis://172.28.0.11:6379 cluster info | grep -q cluster_state:ok; do sleep 1; done
    depends_on:
      redis-1: {condition: service_healthy}
      redis-2: {condition: service_healthy}
      redis-3: {condition: service_healthy}
      redis-4: {condition: service_healthy}
      redis-5: {condition: service_healthy}
      redis-6: {condition: service_healthy}

  # The job queue has its own Redis, because RQ can't use a Cluster. Losing the queue loses no data.
  queue:
    image: redis:8
    command: redis-server --save ""
    healthcheck: *answers
    restart: unless-stopped

  api:
    <<: *node
    extends: {file: docker-compose.yml, service: api}

  worker:
    <<: *node
    extends: {file: docker-compose.yml, service: worker}

  nginx:
    extends: {file: docker-compose.yml, service: nginx}

  caddy:
    extends: {file: docker-compose.yml, service: caddy}

networks:
  default:
    ipam:
      config:
        - subnet: 172.28.0.0/24
          ip_range: 172.28.0.128/25

volumes:
  archive:
  certificates:
  redis-1:
  redis-2:
  redis-3:
  redis-4:
  redis-5:
  redis-6:
