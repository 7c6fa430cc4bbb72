-- Gives a shard a heartbeat if it has no sound one, and drops gaps that make no sense.
--   KEYS: the heartbeat, the gaps      ARGV: when the service was last known to be at work
local function is_past(text)
  return type(text) == 'string' and string.match(text, '^[1-9]%d*$') and tonumber(text) <= now
end

local revived, dropped = 0, 0
if not is_past(redis.pcall('GET', KEYS[1])) then
  redis.call('SET', KEYS[1], digits(math.min(now, tonumber(ARGV[1]))))
  revived = 1
end
for _, gap in ipairs(redis.call('LRANGE', KEYS[2], 0, -1)) do
  local from, to = string.match(gap, '^(%d+) (%d+)$')
  if not (is_past(from) and is_past(to)) then
    dropped = dropped + redis.call('LREM', KEYS[2], 0, gap)
  end
end
return {revived, dropped}
