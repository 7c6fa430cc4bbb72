-- Reads a shard's time, heartbeat and outages. An API node writes a heartbeat as it does so.
--   KEYS: the heartbeat, the gaps, the due set of clocks
--   ARGV: whether to write a heartbeat, and the longest silence in ms that is no gap
local GAPS_KEPT = 64
local heartbeat = tonumber(redis.call('GET', KEYS[1]) or 0)

if ARGV[1] == '1' then
  redis.call('SET', KEYS[1], digits(now))
  if heartbeat > 0 and now - heartbeat > tonumber(ARGV[2]) then
    redis.call('RPUSH', KEYS[2], digits(heartbeat) .. ' ' .. digits(now))
    redis.call('LTRIM', KEYS[2], -GAPS_KEPT, -1)
    -- Every clock falls due, so that a worker extends it now and not when it would have run out.
    redis.call('ZUNIONSTORE', KEYS[3], 1, KEYS[3], 'WEIGHTS', 0)
  end
  heartbeat = now
  if redis.call('ZCOUNT', KEYS[3], '-inf', digits(now)) > 0 then
    redis.call('SPUBLISH', KEYS[3], digits(now))
  end
end
return {now, heartbeat, redis.call('LRANGE', KEYS[2], 0, -1)}
