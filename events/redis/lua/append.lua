-- Appends one commit. Redis doesn't undo a script's writes when it fails, so every check comes first.
local last_seq, last_hash, decided_at, records = ARGV[4], ARGV[5], tonumber(ARGV[6]), ARGV[7]
local origin, own_channel, idempotency_key, fingerprint = ARGV[8], ARGV[9], ARGV[10], ARGV[11]
local key_count = tonumber(ARGV[12])

local STALL_MS = 2000
local entry = last_seq .. '-0'

local moved = not head_is(expected_hash)
if moved then
  -- The commit may be here already, if the client lost the first reply and sent it again.
  local mine = redis.call('XRANGE', stream, entry, entry)[1]
  if mine and mine[2][2] == last_hash then return 'appended' end
  if not mine and not redis.call('XRANGE', stream, '-', entry, 'COUNT', 1)[1] then
    if not catalog then return 'needs_catalog' end
    if tonumber(last_seq) <= last_archived() then return 'archived' end
  end
end
if not moved and catalog and expected_hash ~= GENESIS and redis.call('EXISTS', stream) == 0 then
  return 'away'
end
if idempotency_key ~= '' and expected_hash ~= GENESIS then
  -- The field '' marks the idempotency keys as complete. If it is missing, a repeat could go unnoticed.
  local found = redis.call('HMGET', idempotency_keys, idempotency_key, '', string.sub(fingerprint, 1, 2))
  local _, packed_at = string.find(found[3] or '', string.sub(fingerprint, 3), 1, true)
  if packed_at then
    local seq = 0
    for place = packed_at + 1, packed_at + 5 do seq = seq * 256 + string.byte(found[3], place) end
    return seq
  end
  if found[1] then return tonumber(found[1]) end
  if not found[2] then return 'unindexed' end
end
if moved then return 'conflict' end
if math.abs(now - decided_at) > STALL_MS then return 'stalled' end -- a stalled caller, or a clock step

redis.call('XADD', stream, entry, 'hash', last_hash, 'records', records)
if expected_hash == GENESIS then redis.call('HSET', idempotency_keys, '', 0) end
for place = 13, 12 + key_count do
  redis.call('HSETNX', idempotency_keys, ARGV[place], last_seq)
end
apply_changes()
-- Each process also joins a private channel, which shows whether the writer is the only subscriber.
local listeners = own_channel ~= '' and redis.pcall('PUBSUB', 'SHARDNUMSUB', stream, own_channel)
if not listeners or listeners.err or listeners[2] > listeners[4] then
  publish(stream, origin .. expected_hash .. records)
end
return 'appended'
