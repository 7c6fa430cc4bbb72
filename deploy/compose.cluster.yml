# Croupier on a Redis Cluster of three primaries and three replicas, from the repository's root:
#   docker compose -f deploy/compose.cluster.yml up --build
# One machine holds them all, so this shows the wiring; it doesn't survive the loss of that machine.
name: croupier-cluster

# Compose looks for .env beside the file that it is given. This makes it read the repository root's.
include:
  - path: cluster.yml
    project_directory: ..
