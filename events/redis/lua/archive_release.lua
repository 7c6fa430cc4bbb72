-- Ends a lease. An append that has since made the stream due has lowered its score, and that stands.
-- One that came after the lease ran out couldn't lower it, so then the entry stays too.
--   KEYS: the due set
--   ARGV: the stream's name, when its lease ends, its next score or '' for none, the shard's offset
local now = redis_now + ARGV[4]
if now < tonumber(ARGV[2]) and tonumber(redis.call('ZSCORE', KEYS[1], ARGV[1]) or -1) == tonumber(ARGV[2]) then
  redis.call('ZREM', KEYS[1], ARGV[1])
end
if ARGV[3] ~= '' then redis.call('ZADD', KEYS[1], 'LT', ARGV[3], ARGV[1]) end
