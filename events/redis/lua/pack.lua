-- Replaces idempotency keys with entries in buckets. A stream that is wholly archived keeps neither.
--   KEYS: the stream, its idempotency keys
--   ARGV: the number of keys, the keys, then each bucket with its new entries
local ENTRY, FINGERPRINT = 13, 8
if redis.call('EXISTS', KEYS[1]) == 0 then return end
local last_key = 1 + tonumber(ARGV[1])
for place = last_key + 1, #ARGV, 2 do
  local bucket, entries = redis.call('HGET', KEYS[2], ARGV[place]) or '', ARGV[place + 1]
  for start = 1, #entries, ENTRY do
    if not string.find(bucket, string.sub(entries, start, start + FINGERPRINT - 1), 1, true) then
      bucket = bucket .. string.sub(entries, start, start + ENTRY - 1)
    end
  end
  redis.call('HSET', KEYS[2], ARGV[place], bucket)
end
redis.call('HDEL', KEYS[2], unpack(ARGV, 2, last_key))
