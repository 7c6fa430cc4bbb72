-- Shared by the scripts that change what is derived from a stream.
--   KEYS: those of stream.lua, then one sorted set for each change
--   ARGV: the stream's name, the hash expected at its head, the shard's offset, ...,
--         then one change for each sorted set
local expected_hash = ARGV[2]
local now = redis_now + ARGV[3] -- the caller passes the offset, so that a commit needn't read the time key

local WAKE_HORIZON_MS = 6000 -- workers poll more often than this, so later work needs no wake-up message

-- A change is a due time, '' for none, '+member', '-member', '<time' for the archive's lane,
-- or '!member' to add a member and announce that.
local function apply_changes()
  local offset = #ARGV - #KEYS
  for key = 4, #KEYS do
    local change = ARGV[offset + key]
    local sign = string.sub(change, 1, 1)
    if sign == '' then
      redis.call('ZREM', KEYS[key], name)
    elseif sign == '+' or sign == '!' then
      redis.call('ZADD', KEYS[key], 0, string.sub(change, 2))
      if sign == '!' then publish(KEYS[key], '') end
    elseif sign == '-' then
      redis.call('ZREM', KEYS[key], string.sub(change, 2))
    elseif sign == '<' then
      if redis.call('EXISTS', catalog) == 1 then redis.call('ZADD', KEYS[key], 'LT', string.sub(change, 2), name) end
    else
      redis.call('ZADD', KEYS[key], change, name)
      if tonumber(change) < now + WAKE_HORIZON_MS then
        publish(KEYS[key], change) -- wakes the workers of this lane
      end
    end
  end
end
