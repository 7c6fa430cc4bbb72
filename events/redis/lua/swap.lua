-- Replaces a document if it is as expected. An empty value stands for none.
--   KEYS: the document      ARGV: the value expected, the new one, how long in ms it lasts or 0, a channel or ''
local found = redis.call('GET', KEYS[1]) or ''
if found ~= ARGV[1] then
  return found == ARGV[2] and 1 or 0 -- this may be a second sending
elseif ARGV[2] == '' then
  redis.call('DEL', KEYS[1])
elseif ARGV[3] == '0' then
  redis.call('SET', KEYS[1], ARGV[2])
else
  redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3])
end
if ARGV[4] ~= '' then publish(ARGV[4], '') end
return 1
