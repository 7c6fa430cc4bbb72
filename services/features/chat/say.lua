-- Adds a message to a table's chat, drops old and excess messages, and returns the message with its time.
--   KEYS: the part of the chat that it goes in, and the other; both are scored by time
--   ARGV: the message, a pattern that its repeats match, how many are kept, how long in ms, the channel
local said_at = redis_now
for _, part in ipairs(KEYS) do
  local earlier = redis.call('ZSCAN', part, 0, 'MATCH', ARGV[2], 'COUNT', 10000)[2]
  if earlier[1] then return {earlier[1], tonumber(earlier[2])} end
  said_at = math.max(said_at, (redis.call('ZRANGE', part, -1, -1, 'WITHSCORES')[2] or 0) + 1)
end
redis.call('ZADD', KEYS[1], digits(said_at), ARGV[1])
redis.call('ZREMRANGEBYRANK', KEYS[1], 0, -ARGV[3] - 1)
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', digits(redis_now - ARGV[4]))
redis.call('PEXPIRE', KEYS[1], ARGV[4])
publish(ARGV[5], '')
return {ARGV[1], said_at}
