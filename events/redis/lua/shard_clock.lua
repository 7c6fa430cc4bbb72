-- Reads a shard's time, heartbeat and outages. An API node writes a heartbeat as it does so.
--   KEYS: the clock's time, heartbeat and gaps; then the due set of clocks of each shard that shares it
--   ARGV: whether to write a heartbeat, the longest silence in ms that is no gap, in a Cluster an absent key,
--         how many of the first due sets have a worker that is waiting for this heartbeat
local GAPS_KEPT = 64
local beats, longest_silence, absent_key = ARGV[1] == '1', tonumber(ARGV[2]), ARGV[3] ~= '' and ARGV[3]
local now = shard_time(KEYS[1], beats)
-- A Cluster refuses this EXISTS only while the slot migrates. Some commits then fail, so it is an outage.
local is_moving = absent_key and type(redis.pcall('EXISTS', KEYS[2], absent_key)) == 'table'

local writes = beats and not is_moving
local stored = writes and {redis.call('SET', KEYS[2], digits(now), 'GET')} or {redis.call('GET', KEYS[2])}
local heartbeat = tonumber(stored[1] or 0)
local gap = heartbeat > 0 and now - heartbeat > longest_silence and digits(heartbeat) .. ' ' .. digits(now)

if writes then
  if gap then
    redis.call('RPUSH', KEYS[3], gap)
    redis.call('LTRIM', KEYS[3], -GAPS_KEPT, -1)
    -- Every clock falls due, so that a worker extends it now and not when it would have run out.
    for due = 4, #KEYS do redis.call('ZUNIONSTORE', KEYS[due], 1, KEYS[due], 'WEIGHTS', 0) end
  elseif absent_key and redis.call('EXISTS', KEYS[3]) == 0 then
    -- Store an empty gap, since a script needs all its keys to exist while its slot migrates.
    redis.call('RPUSH', KEYS[3], '1 1')
  end
  heartbeat = now
  for due = 4, gap and #KEYS or 3 + ARGV[4] do publish(KEYS[due], digits(now)) end
end
local gaps = redis.call('LRANGE', KEYS[3], 0, -1)
if is_moving and gap then gaps[#gaps + 1] = gap end
return {now, now - redis_now, heartbeat, gaps}
