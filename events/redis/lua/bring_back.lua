-- Gives a wholly archived stream a copy of its last commits, and all its idempotency keys, in one step.
--   KEYS: those of stream.lua, then the archive's due set
--   ARGV: the stream's name, its last hash, the number of buckets of keys, each bucket with its entries,
--         then for each commit its last record's number and hash, and its records
if redis.call('EXISTS', stream) == 1 or not head_is(ARGV[2]) then return end
local first_commit = 4 + 2 * tonumber(ARGV[3])
redis.call('DEL', idempotency_keys)
redis.call('HSET', idempotency_keys, '', 0, unpack(ARGV, 4, first_commit - 1))
for place = first_commit, #ARGV, 3 do
  redis.call('XADD', stream, ARGV[place] .. '-0', 'hash', ARGV[place + 1], 'records', ARGV[place + 2])
end
redis.call('ZADD', KEYS[4], 'LT', redis_now, name) -- the archiver works out when the copy may go
