-- Marks a stream's idempotency keys as complete.      ARGV: its name, its last archived record when they began
if last_archived() == tonumber(ARGV[2]) then redis.call('HSET', idempotency_keys, '', 0) end
