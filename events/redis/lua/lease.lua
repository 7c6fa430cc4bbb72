-- Takes what is due in one shard, pushing each entry back so that it comes up again if nobody sees to it.
--   KEYS: the shard's time, the heartbeat, the roll-call channel, then each lane's due set and owed set
--   ARGV: the lease in ms, the most to take from a lane, then for each lane whether it needs a heartbeat
local lease_ms, most = tonumber(ARGV[1]), ARGV[2]
local heartbeat = tonumber(redis.call('GET', KEYS[2]) or 0)
local now = shard_time(KEYS[1])
local next_due, called_roll, taken = -1, 0, {}

-- A lease's score ends in .5 and a due time is whole, so an append ends a lease at no cost to itself.
local function is_lease(score)
  return score and tonumber(score) % 1 ~= 0
end

-- A lease hides the due time, so that of late work is noted. Work that is done promptly never is.
local function take(due, owed, name, score)
  if is_lease(score) then
    redis.call('ZADD', owed, 'NX', digits(math.floor(score) - lease_ms), name)
  elseif score > 0 and score < now - lease_ms then
    redis.call('ZADD', owed, digits(score), name)
  else
    redis.call('ZREM', owed, name)
  end
  redis.call('ZADD', due, digits(now + lease_ms) .. '.5', name)
end

local function first_in(due)
  local score = redis.call('ZRANGE', due, 0, 0, 'WITHSCORES')[2]
  return score and math.floor(tonumber(score))
end

for lane = 1, #ARGV - 2 do
  local due, owed = KEYS[2 + 2 * lane], KEYS[3 + 2 * lane]
  for _, name in ipairs(redis.call('ZRANDMEMBER', owed, most) or {}) do
    if not is_lease(redis.call('ZSCORE', due, name)) then redis.call('ZREM', owed, name) end
  end

  local ripe_until = ARGV[2 + lane] == '1' and math.min(now, heartbeat) or now
  local first = first_in(due)
  taken[lane] = {}
  if first and first <= ripe_until then
    local ripe = redis.call('ZRANGEBYSCORE', due, '-inf', '(' .. digits(ripe_until + 1), 'WITHSCORES', 'LIMIT', 0, most)
    for place = 1, #ripe, 2 do
      take(due, owed, ripe[place], tonumber(ripe[place + 1]))
      table.insert(taken[lane], ripe[place])
    end
    first = first_in(due)
  end

  if first and first > ripe_until and first <= now then
    -- Due, but no API node has been heard from since. One that is alive will answer, and wake us.
    publish(KEYS[3], '')
    called_roll = 1
  elseif first and (next_due < 0 or first < next_due) then
    next_due = first
  end
end
return {now, next_due, called_roll, taken}
