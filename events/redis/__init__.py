"""The Redis driver: connections, Cluster topology, key names and Lua scripts."""
