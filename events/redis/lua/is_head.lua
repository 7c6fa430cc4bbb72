-- Whether a stream's last record in Redis has this hash. A stream that isn't in Redis is left to a full read.
--   KEYS: the stream      ARGV: the hash
local last = redis.call('XREVRANGE', KEYS[1], '+', '-', 'COUNT', 1)[1]
return last and last[2][2] == ARGV[1] and 1 or 0
