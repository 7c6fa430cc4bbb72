-- Gives a shard's time and its offset.      KEYS: the shard's time
local now = shard_time(KEYS[1])
return {now, now - redis_now}
