-- Replaces documents that share a key, if each is as expected. An empty value stands for no document.
--   KEYS: the key, and a due set if the document has a due time
--   ARGV: how long in ms the key lasts or 0, a channel or '', the name in the due set, the due time or '',
--         then for each document its field ('' if it is the whole key), the value expected and the new one
local key, lasts_ms, channel, name, due_at = KEYS[1], ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local is_expected, is_written = true, true
for place = 5, #ARGV, 3 do
  local field, expected, wanted = unpack(ARGV, place, place + 2)
  local found = (field == '' and redis.call('GET', key)) or (field ~= '' and redis.call('HGET', key, field)) or ''
  is_expected, is_written = is_expected and found == expected, is_written and found == wanted
end
-- If the new values are stored already, this is a retry after a lost reply, and counts as a success.
if not is_expected then return is_written and 'same' or 'conflict' end
for place = 5, #ARGV, 3 do
  local field, wanted = ARGV[place], ARGV[place + 2]
  if field == '' then
    if wanted == '' then redis.call('DEL', key) else redis.call('SET', key, wanted) end
  else
    if wanted == '' then redis.call('HDEL', key, field) else redis.call('HSET', key, field, wanted) end
  end
end
if lasts_ms ~= '0' then redis.call('PEXPIRE', key, lasts_ms) end
if KEYS[2] then
  if due_at == '' then redis.call('ZREM', KEYS[2], name) else redis.call('ZADD', KEYS[2], due_at, name) end
end
if channel ~= '' then publish(channel, '') end
return 'swapped'
