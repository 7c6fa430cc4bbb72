-- Reads a shard's time, pulse and outages. An API node beats the pulse as it does so.
--   KEYS: the pulse, the gaps, the due set of clocks
--   ARGV: whether to beat, and the longest silence in ms that is no gap
local GAPS_KEPT = 64
local pulse = tonumber(redis.call('GET', KEYS[1]) or 0)

if ARGV[1] == '1' then
  redis.call('SET', KEYS[1], digits(now))
  if pulse > 0 and now - pulse > tonumber(ARGV[2]) then
    redis.call('RPUSH', KEYS[2], digits(pulse) .. ' ' .. digits(now))
    redis.call('LTRIM', KEYS[2], -GAPS_KEPT, -1)
    -- Every clock falls due, so that a worker extends it now and not when it would have run out.
    redis.call('ZUNIONSTORE', KEYS[3], 1, KEYS[3], 'WEIGHTS', 0)
  end
  pulse = now
  if redis.call('ZCOUNT', KEYS[3], '-inf', digits(now)) > 0 then
    redis.call('SPUBLISH', KEYS[3], digits(now))
  end
end
return {now, pulse, redis.call('LRANGE', KEYS[2], 0, -1)}
