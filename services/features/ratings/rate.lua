-- Stores ratings, unless another worker has moved the checkpoint. An empty value stands for none.
--   KEYS: the ratings, whose empty field is the checkpoint; then each change's leaderboard
--   ARGV: the checkpoint expected, the new one; then each change's field, value, player and score
if (redis.call('HGET', KEYS[1], '') or '') ~= ARGV[1] then return 0 end
for change = 2, #KEYS do
  local field, value, player, score = unpack(ARGV, 4 * change - 5, 4 * change - 2)
  if value == '' then redis.call('HDEL', KEYS[1], field) else redis.call('HSET', KEYS[1], field, value) end
  if score == '' then redis.call('ZREM', KEYS[change], player) else redis.call('ZADD', KEYS[change], score, player) end
end
if ARGV[2] == '' then redis.call('HDEL', KEYS[1], '') else redis.call('HSET', KEYS[1], '', ARGV[2]) end
return 1
