-- Shared by the scripts that change what is derived from a stream.
--   KEYS: the stream, its idempotency keys, then one sorted set for each change
--   ARGV: the stream's name, the hash expected at its head, ..., then one change for each sorted set
local stream, idempotency_keys = KEYS[1], KEYS[2]
local name, expected_hash = ARGV[1], ARGV[2]

local GENESIS = string.rep('0', 64)
local WAKE_HORIZON_MS = 750 -- workers look at least this often, so they find anything later by themselves

-- A record's hash covers its number, so this checks both. After a failover the number alone would not do.
local function head_is_as_expected()
  local last = redis.call('XREVRANGE', stream, '+', '-', 'COUNT', 1)[1]
  return (last and last[2][2] or GENESIS) == expected_hash
end

-- A change is a due time, '' for none, '+member' or '-member'.
local function apply_changes()
  local offset = #ARGV - #KEYS
  for key = 3, #KEYS do
    local change = ARGV[offset + key]
    local sign = string.sub(change, 1, 1)
    if sign == '' then
      redis.call('ZREM', KEYS[key], name)
    elseif sign == '+' then
      redis.call('ZADD', KEYS[key], 0, string.sub(change, 2))
    elseif sign == '-' then
      redis.call('ZREM', KEYS[key], string.sub(change, 2))
    else
      redis.call('ZADD', KEYS[key], change, name)
      if tonumber(change) < now + WAKE_HORIZON_MS then
        redis.call('SPUBLISH', KEYS[key], change) -- wakes the workers of this lane
      end
    end
  end
end
