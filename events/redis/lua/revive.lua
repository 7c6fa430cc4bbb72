-- Moves a shard's time past its records, replaces a missing or invalid heartbeat, and drops invalid gaps.
--   KEYS: the shard's time, the heartbeat, the gaps
--   ARGV: the time of the shard's newest record, when the service was last known to be at work
local revived, dropped = 0, 0
local now = shard_time(KEYS[1])
if tonumber(ARGV[1]) > now + LAG_MS then
  redis.call('HSET', KEYS[1], 'latest', ARGV[1])
  now, revived = shard_time(KEYS[1]), 1
end

local function is_past(text)
  return type(text) == 'string' and string.match(text, '^[1-9]%d*$') and tonumber(text) <= now
end

if not is_past(redis.pcall('GET', KEYS[2])) then
  redis.call('SET', KEYS[2], digits(math.min(now, tonumber(ARGV[2]))))
  revived = revived + 1
end
for _, gap in ipairs(redis.call('LRANGE', KEYS[3], 0, -1)) do
  local from, to = string.match(gap, '^(%d+) (%d+)$')
  if not (is_past(from) and is_past(to)) then
    dropped = dropped + redis.call('LREM', KEYS[3], 0, gap)
  end
end
return {revived, dropped}
