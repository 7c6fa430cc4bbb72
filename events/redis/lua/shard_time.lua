-- Shared by the scripts that tell a shard's time: Redis's, plus an offset that is 0 unless that stepped back.
-- The hash holds `latest`, a recent time of the shard, and `rejoins_at`, Redis's time when the offset is 0 again.
local NOTE_EVERY_MS = 1000
local LAG_MS = 1000 -- a smaller step back is waited out
local SKIP_MS = 3000 -- past any process's estimate, and long enough to be a gap, which gives it back to the clocks
local SLEW = 100 -- the offset shrinks by 1 ms in this many

local function shard_time(key, is_writing)
  local stored = redis.call('HMGET', key, 'latest', 'rejoins_at')
  local latest, rejoins_at = tonumber(stored[1]) or 0, tonumber(stored[2]) or 0
  local now = redis_now + math.max(0, math.floor((rejoins_at - redis_now) / SLEW))

  -- Time goes on from where it was. So an outage, or a step forward, uses up the offset.
  if now < latest - LAG_MS or (now > redis_now and now > latest + SKIP_MS) then
    now = math.max(redis_now, latest + SKIP_MS)
    rejoins_at = now > redis_now and redis_now + (now - redis_now) * SLEW or 0
  end
  -- Heartbeats keep `latest` fresh, so that a worker seldom waits for the disk. A full Redis still tells the time.
  if now - latest >= (is_writing and 0 or NOTE_EVERY_MS) then
    redis.pcall('HSET', key, 'latest', digits(now), 'rejoins_at', digits(rejoins_at))
  end
  return now
end
