-- Leases what is due in one shard. Each entry's due time is moved to the lease's end, so that it falls due
-- again if nobody does its work. An entry is leased for as long as its scores in `due` and `leases` agree,
-- so an append ends a lease just by setting the due time.
--   KEYS: the shard's time, the heartbeat, the roll-call channel, then each lane's due, leases and owed sets
--   ARGV: the lease in ms, the most to take from a lane, how long in ms an entry must have been due,
--         the number of the lane that needs a heartbeat
local lease_ms, most, delay_ms, heartbeat_lane = tonumber(ARGV[1]), ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])
local now = shard_time(KEYS[1])
local next_due, called_roll, taken = -1, 0, {}

local function is_leased(due, leases, name)
  local ends_at = redis.call('ZSCORE', leases, name)
  return ends_at and ends_at == redis.call('ZSCORE', due, name)
end

-- The lease overwrites the due time. If the work is late, `owed` keeps that time for the backlog's metrics.
local function take(due, leases, owed, name, due_at)
  if is_leased(due, leases, name) then
    redis.call('ZADD', owed, 'NX', digits(due_at - lease_ms), name)
  elseif due_at > 0 and due_at < now - lease_ms then
    redis.call('ZADD', owed, digits(due_at), name)
  else
    redis.call('ZREM', owed, name)
  end
  redis.call('ZADD', due, digits(now + lease_ms), name)
  redis.call('ZADD', leases, digits(now + lease_ms), name)
end

local function forget_ended_leases(due, leases, owed)
  for _, name in ipairs(redis.call('ZRANDMEMBER', leases, 2 * most) or {}) do
    if not is_leased(due, leases, name) then
      redis.call('ZREM', leases, name)
      redis.call('ZREM', owed, name)
    end
  end
end

local function first_in(due)
  return tonumber(redis.call('ZRANGE', due, 0, 0, 'WITHSCORES')[2])
end

for lane = 1, #KEYS / 3 - 1 do
  local due, leases, owed = unpack(KEYS, 3 * lane + 1, 3 * lane + 3)
  forget_ended_leases(due, leases, owed)
  local first, ripe_until = first_in(due), math.max(0, now - delay_ms)
  if first and lane == heartbeat_lane then ripe_until = math.min(now, redis.call('GET', KEYS[2]) or 0) end
  taken[lane] = {}
  if first and first <= ripe_until then
    taken[lane] = redis.call('ZRANGEBYSCORE', due, '-inf', digits(ripe_until), 'WITHSCORES', 'LIMIT', 0, most)
    for place = 1, #taken[lane], 2 do take(due, leases, owed, taken[lane][place], tonumber(taken[lane][place + 1])) end
    first = first_in(due)
  end
  if first and lane == heartbeat_lane and first > ripe_until and first <= now then
    -- No API node has sent a heartbeat since this entry fell due, so ask for one. The reply wakes the worker.
    publish(KEYS[3], '')
    called_roll = 1
  elseif first and (next_due < 0 or first + delay_ms < next_due) then
    next_due = math.ceil(first) + delay_ms
  end
end
return {now, next_due, called_roll, taken}
