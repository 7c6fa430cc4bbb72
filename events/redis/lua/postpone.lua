-- Lengthens a lease, unless an append has since set the entry afresh. See lease.lua for the .5.
--   KEYS: a due set      ARGV: the stream's name, when its lease ends, when it is to end instead
if math.floor(redis.call('ZSCORE', KEYS[1], ARGV[1]) or -1) == tonumber(ARGV[2]) then
  redis.call('ZADD', KEYS[1], ARGV[3] .. '.5', ARGV[1])
end
