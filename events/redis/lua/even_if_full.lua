-- Runs one command on one key, even if Redis is out of memory.
return redis.call(ARGV[1], KEYS[1], unpack(ARGV, 2))
