-- Ends a lease. An append that has since made the stream due has lowered its score, and that stands.
--   KEYS: the due set      ARGV: the stream's name, when its lease ends, its next score or '' for none
if tonumber(redis.call('ZSCORE', KEYS[1], ARGV[1]) or -1) == tonumber(ARGV[2]) then
  redis.call('ZREM', KEYS[1], ARGV[1])
end
if ARGV[3] ~= '' then redis.call('ZADD', KEYS[1], 'LT', ARGV[3], ARGV[1]) end
