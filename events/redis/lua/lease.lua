-- Leases what is due in some due sets that share a clock. Each entry's due time is moved to the lease's end,
-- so that it falls due again if nobody does its work. An entry is leased for as long as its scores in `due`
-- and `leases` agree, so an append ends a lease just by setting the due time.
--   KEYS: the clock's time and heartbeat; then for each set its due, leases and owed keys and roll-call channel
--   ARGV: for each set, the lease in ms, the most to take, how long in ms an entry must have been due,
--         and 1 if it needs a heartbeat
local now = shard_time(KEYS[1])

local function is_leased(due, leases, name)
  local ends_at = redis.call('ZSCORE', leases, name)
  return ends_at and ends_at == redis.call('ZSCORE', due, name)
end

-- The lease overwrites the due time. If the work is late, `owed` keeps that time for the backlog's metrics.
local function take(due, leases, owed, name, due_at, lease_ms)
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

local function forget_ended_leases(due, leases, owed, most)
  for _, name in ipairs(redis.call('ZRANDMEMBER', leases, most) or {}) do
    if not is_leased(due, leases, name) then
      redis.call('ZREM', leases, name)
      redis.call('ZREM', owed, name)
    end
  end
end

local function first_in(due)
  return tonumber(redis.call('ZRANGE', due, 0, 0, 'WITHSCORES')[2])
end

-- Returns the entries taken with their due times, when the next is ripe or -1, and whether it called the roll.
local function lease(keys, lease_ms, most, delay_ms, needs_heartbeat)
  local due, leases, owed, roll_call = unpack(keys)
  local first, taken, due_until = first_in(due), {}, math.max(0, now - delay_ms)
  if not first or first > due_until then return {taken, first and math.ceil(first) + delay_ms or -1, 0} end
  local ripe_until = needs_heartbeat == '1' and math.min(due_until, redis.call('GET', KEYS[2]) or 0) or due_until
  if first <= ripe_until then
    forget_ended_leases(due, leases, owed, 2 * most)
    taken = redis.call('ZRANGEBYSCORE', due, '-inf', digits(ripe_until), 'WITHSCORES', 'LIMIT', 0, most)
    for place = 1, #taken, 2 do take(due, leases, owed, taken[place], tonumber(taken[place + 1]), lease_ms) end
    first = first_in(due)
  end
  if first > ripe_until and first <= due_until then
    -- No API node has been heard from since this fell due. A live one will answer, and wake the worker.
    publish(roll_call, '')
    return {taken, -1, 1}
  end
  return {taken, math.ceil(first) + delay_ms, 0}
end

-- An error, as from a damaged key, is returned as text, and doesn't stop the other sets.
local replies = {}
for set = 1, #ARGV / 4 do
  local lease_ms, most, delay_ms, needs_heartbeat = unpack(ARGV, 4 * set - 3, 4 * set)
  local keys = {unpack(KEYS, 4 * set - 1, 4 * set + 2)}
  local worked, reply = pcall(lease, keys, tonumber(lease_ms), most, tonumber(delay_ms), needs_heartbeat)
  replies[set] = worked and reply or tostring(type(reply) == 'table' and reply.err or reply)
end
return {now, replies}
