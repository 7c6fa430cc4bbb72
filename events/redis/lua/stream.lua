-- Shared by the scripts that work on one stream.
--   KEYS: the stream, its idempotency keys, the archive's catalog, ...      ARGV: the stream's name, ...
local stream, idempotency_keys = KEYS[1], KEYS[2]
local catalog = KEYS[3] ~= stream and KEYS[3] -- false if the caller passed the stream in the catalog's place
local name = ARGV[1]

local GENESIS = string.rep('0', 64)

-- The number of the last archived record, and its segment's id: 32 bytes of its hash, and 8 of a digest.
local function last_archived()
  local entry = catalog and redis.call('HGET', catalog, name)
  if not entry then return 0, nil end
  return tonumber(string.sub(entry, 41)), string.sub(entry, 1, 40)
end

-- A record's hash covers its number, so this checks both. After a failover the number alone would not do.
local function head_is(hash)
  local last = redis.call('XREVRANGE', stream, '+', '-', 'COUNT', 1)[1]
  if last then return last[2][2] == hash end
  local _, id = last_archived()
  if not id then return hash == GENESIS end
  return string.format(string.rep('%02x', 32), string.byte(id, 1, 32)) == hash
end
