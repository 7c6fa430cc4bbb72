-- Takes the streams that have waited longest for the archive, pushing each back for the length of a lease.
--   KEYS: the due set
--   ARGV: the lease in ms, how long in ms a stream must have waited, the most to take, the shard's offset
local now = redis_now + ARGV[4]
local lease_ends, ripe_until = now + ARGV[1], digits(math.max(0, now - ARGV[2]))
local taken = redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', ripe_until, 'WITHSCORES', 'LIMIT', 0, ARGV[3])
for place = 1, #taken, 2 do redis.call('ZADD', KEYS[1], digits(lease_ends), taken[place]) end
return {lease_ends, taken}
