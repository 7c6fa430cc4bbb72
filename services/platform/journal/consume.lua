-- Stores a consumer's changes with its progress, unless another process has changed the progress.
-- An empty value stands for none.
--   KEYS: the consumer's hash, whose empty field is the progress; then the board of each change that has one
--   ARGV: the progress expected, the new one; then each change's field, value, member of its board and score
if (redis.call('HGET', KEYS[1], '') or '') ~= ARGV[1] then return 0 end
for change = 1, (#ARGV - 2) / 4 do
  local board, field, value, member, score = KEYS[change + 1], unpack(ARGV, 4 * change - 1, 4 * change + 2)
  if value == '' then redis.call('HDEL', KEYS[1], field) else redis.call('HSET', KEYS[1], field, value) end
  if board and score == '' then
    redis.call('ZREM', board, member)
  elseif board then
    redis.call('ZADD', board, score, member)
  end
end
redis.call('HSET', KEYS[1], '', ARGV[2])
return 1
