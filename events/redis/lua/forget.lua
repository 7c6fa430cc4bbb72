-- Removes idempotency keys that no commit claims, unless the stream has moved on since that was worked out.
if not head_is_as_expected() then return 0 end
redis.call('HDEL', idempotency_keys, unpack(ARGV, 3))
return 1
