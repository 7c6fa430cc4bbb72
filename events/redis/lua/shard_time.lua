-- Shared by the scripts that tell a shard's time: Redis's, plus an offset that is 0 unless that stepped back.
-- The hash holds `latest`, a recent shard time, and `rejoins_at`, the Redis time when the offset reaches 0.
local NOTE_EVERY_MS = 1000
local LAG_MS = 1000 -- if Redis's clock steps back by less than this, the offset isn't changed
-- The jump after Redis's clock steps back. It passes every process's estimate, and counts as an outage.
local SKIP_MS = 3000
local SLEW = 100 -- the offset shrinks by 1 ms every SLEW ms

local function shard_time(key, is_writing)
  local stored = redis.call('HMGET', key, 'latest', 'rejoins_at')
  local latest, rejoins_at = tonumber(stored[1]) or 0, tonumber(stored[2]) or 0
  local now = redis_now + math.max(0, math.floor((rejoins_at - redis_now) / SLEW))

  -- If Redis's clock stepped back, resume from `latest`. An outage or a step forward reduces the offset.
  if now < latest - LAG_MS or (now > redis_now and now > latest + SKIP_MS) then
    now = math.max(redis_now, latest + SKIP_MS)
    rejoins_at = now > redis_now and redis_now + (now - redis_now) * SLEW or 0
  end
  -- Heartbeats keep `latest` fresh, so a worker seldom waits for this write. A full Redis may refuse it.
  if now - latest >= (is_writing and 0 or NOTE_EVERY_MS) then
    redis.pcall('HSET', key, 'latest', digits(now), 'rejoins_at', digits(rejoins_at))
  end
  return now
end
