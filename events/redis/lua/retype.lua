-- Deletes a derived key if it has the wrong type. That loses nothing, since no append could write to it.
--   KEYS: the key      ARGV: its proper type
redis.call('PERSIST', KEYS[1])
if redis.call('TYPE', KEYS[1]).ok == ARGV[1] then return 0 end
return redis.call('DEL', KEYS[1])
