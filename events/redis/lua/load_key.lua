-- Writes a key as dump_key.lua returned it.      KEYS: the key      ARGV: its type, its expiry, its contents
if ARGV[1] == 'string' then redis.call('SET', KEYS[1], ARGV[3]) end
for place = 3, #ARGV - 1, 2 do
  if ARGV[1] == 'hash' then
    redis.call('HSET', KEYS[1], ARGV[place], ARGV[place + 1])
  else
    redis.call('ZADD', KEYS[1], ARGV[place + 1], ARGV[place])
  end
end
if ARGV[2] ~= '-1' then redis.call('PEXPIREAT', KEYS[1], ARGV[2]) end
