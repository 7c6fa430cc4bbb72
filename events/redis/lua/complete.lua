-- Marks a stream's idempotency keys as complete, unless more of it was archived while they were restored.
--   ARGV: the stream's name, and its last archived record when restoring began
if last_archived() == tonumber(ARGV[2]) and redis.call('EXISTS', stream) == 1 then
  redis.call('HSET', idempotency_keys, '', 0)
end
