-- Removes idempotency keys that no commit claims, unless they or the stream have changed since.
--   ARGV: the stream's name, the hash expected at its head, then each field with its value
if not head_is(ARGV[2]) then return 0 end
for place = 3, #ARGV, 2 do
  if redis.call('HGET', idempotency_keys, ARGV[place]) == ARGV[place + 1] then
    redis.call('HDEL', idempotency_keys, ARGV[place])
  end
end
return 1
