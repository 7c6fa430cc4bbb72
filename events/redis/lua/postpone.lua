-- Lengthens a lease, unless the entry's due time has been set since the lease began.
--   KEYS: a lane's due set and leases
--   ARGV: the entry's name, when its lease ends, when it is to end instead
if tonumber(redis.call('ZSCORE', KEYS[1], ARGV[1]) or -1) == tonumber(ARGV[2]) then
  for _, key in ipairs(KEYS) do redis.call('ZADD', key, ARGV[3], ARGV[1]) end
end
