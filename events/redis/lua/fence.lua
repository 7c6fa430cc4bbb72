-- A write that leaves no key, since a key created on both servers of a migrating slot would stop the move.
redis.call('SET', KEYS[1], '')
return redis.call('DEL', KEYS[1])
