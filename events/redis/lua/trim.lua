-- Enters a stream's new segments in the catalog, and drops their records.
--   KEYS: those of stream.lua, then its earlier segments
--   ARGV: its name, the record before the first segment, the last segment's last hash and its name,
--         1 if the stream is to leave Redis whole, then each segment's last record and id
local last_seq, last_id = ARGV[#ARGV - 1], ARGV[#ARGV]
local archived_seq, archived_id = last_archived()

-- The records are deleted last, since an error doesn't undo a script's earlier writes.
if archived_id ~= last_id then
  if archived_seq ~= tonumber(ARGV[2]) then return 0 end
  local held = redis.call('XRANGE', stream, last_seq, last_seq)[1]
  if not held or held[2][2] ~= ARGV[3] then return 0 end
  if archived_id then redis.call('ZADD', KEYS[4], ARGV[2], archived_id) end
  for place = 6, #ARGV - 2, 2 do redis.call('ZADD', KEYS[4], ARGV[place], ARGV[place + 1]) end
  redis.call('HSET', catalog, name, last_id .. last_seq, 'latest', ARGV[4])
end
-- A stream that was to leave whole, but has had another commit since, still needs its latest snapshot.
if ARGV[5] == '1' and not head_is(ARGV[3]) then return 1 end
redis.call('XTRIM', stream, 'MINID', last_seq .. '-1')
if redis.call('XLEN', stream) == 0 then redis.call('DEL', stream, idempotency_keys) end
return 1
