-- Ends a lease, and removes its entry unless an append has made that due again by lowering its score.
-- An append after the lease ran out couldn't lower the score, so then the entry stays too.
--   KEYS: the shard's time, the due set
--   ARGV: the entry's name, when its lease ends, its next due time or ''
local ends_at = tonumber(ARGV[2])
if shard_time(KEYS[1]) < ends_at and tonumber(redis.call('ZSCORE', KEYS[2], ARGV[1]) or -1) == ends_at then
  redis.call('ZREM', KEYS[2], ARGV[1])
end
if ARGV[3] ~= '' then redis.call('ZADD', KEYS[2], 'LT', ARGV[3], ARGV[1]) end
