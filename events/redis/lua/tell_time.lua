-- Returns a shard's time and its offset from Redis's clock.      KEYS: the shard's time
local now = shard_time(KEYS[1])
return {now, now - redis_now}
