-- Replaces some fields of a hash, if each is as expected. An empty value stands for none.
--   KEYS: the hash      ARGV: for each field, its name, the value expected and the new one
for place = 1, #ARGV, 3 do
  if (redis.call('HGET', KEYS[1], ARGV[place]) or '') ~= ARGV[place + 1] then return 0 end
end
for place = 1, #ARGV, 3 do
  local field, value = ARGV[place], ARGV[place + 2]
  if value == '' then redis.call('HDEL', KEYS[1], field) else redis.call('HSET', KEYS[1], field, value) end
end
return 1
