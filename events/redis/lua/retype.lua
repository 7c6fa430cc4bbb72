-- Deletes a derived key that holds the wrong type, and so can hold nothing that an append wrote.
--   KEYS: the key      ARGV: its proper type
redis.call('PERSIST', KEYS[1])
if redis.call('TYPE', KEYS[1]).ok == ARGV[1] then return 0 end
return redis.call('DEL', KEYS[1])
