-- Adds an act to a shard's record, unless one with its id is there, and drops the oldest beyond the bound.
--   KEYS: the record
--   ARGV: the act, how many are kept, and optionally an act that it replaces, which must still be there
if ARGV[3] and redis.call('ZREM', KEYS[1], ARGV[3]) == 0 then return 0 end
local id = string.match(ARGV[1], '^[^,]*')
if redis.call('ZLEXCOUNT', KEYS[1], '[' .. id, '(' .. id .. '~') > 0 then return 0 end
redis.call('ZADD', KEYS[1], 0, ARGV[1])
redis.call('ZREMRANGEBYRANK', KEYS[1], 0, -ARGV[2] - 1)
return 1
