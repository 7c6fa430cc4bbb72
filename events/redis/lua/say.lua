-- Adds a message to a table's chat, unless it is there, and drops those that are too old or too many.
--   KEYS: the chat, scored by time      ARGV: the message, how many are kept, how long in ms
local said_at = redis.call('ZSCORE', KEYS[1], ARGV[1])
if said_at then return tonumber(said_at) end
local last_at = redis.call('ZRANGE', KEYS[1], -1, -1, 'WITHSCORES')[2] or 0
said_at = math.max(redis_now, last_at + 1)
redis.call('ZADD', KEYS[1], digits(said_at), ARGV[1])
redis.call('ZREMRANGEBYRANK', KEYS[1], 0, -ARGV[2] - 1)
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', digits(redis_now - ARGV[3]))
redis.call('PEXPIRE', KEYS[1], ARGV[3])
publish(KEYS[1], '')
return said_at
