-- Takes what is due in one shard, pushing each entry back so that it comes up again if nobody sees to it.
--   KEYS: the heartbeat, the roll-call channel, then a due set for each lane
--   ARGV: the lease in ms, the most to take from a lane, then for each lane whether it needs a heartbeat
local lease_ends, most = digits(now + ARGV[1]), ARGV[2]
local heartbeat = tonumber(redis.call('GET', KEYS[1]) or 0)
local next_due, called_roll, taken = -1, 0, {}

for key = 3, #KEYS do
  local ripe_until = ARGV[key] == '1' and math.min(now, heartbeat) or now
  local names = redis.call('ZRANGEBYSCORE', KEYS[key], '-inf', digits(ripe_until), 'LIMIT', 0, most)
  for _, name in ipairs(names) do
    redis.call('ZADD', KEYS[key], lease_ends, name)
  end
  taken[#taken + 1] = names

  local first = tonumber(redis.call('ZRANGE', KEYS[key], 0, 0, 'WITHSCORES')[2])
  if first and first > ripe_until and first <= now then
    -- Due, but no API node has been heard from since. One that is alive will answer, and wake us.
    redis.call('SPUBLISH', KEYS[2], '')
    called_roll = 1
  elseif first and (next_due < 0 or first < next_due) then
    next_due = first
  end
end
return {now, next_due, called_roll, taken}
