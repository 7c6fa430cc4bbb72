-- A write that leaves no key: one made on both sides of a moving slot would stop the move.
redis.call('SET', KEYS[1], '')
return redis.call('DEL', KEYS[1])
