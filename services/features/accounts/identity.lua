-- Replaces a player's identity and their entry in the index of names, if the identity is as expected.
--   KEYS: a shard's directory, and its index of names
--   ARGV: the player, the identity expected and the new one ('' for none), the new entry or '', then old entries
local player, expected, wanted, entry = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local found = redis.call('HGET', KEYS[1], player) or ''
if found ~= expected then return found == wanted and 1 or 0 end
if wanted == '' then redis.call('HDEL', KEYS[1], player) else redis.call('HSET', KEYS[1], player, wanted) end
for place = 5, #ARGV do redis.call('ZREM', KEYS[2], ARGV[place]) end
if entry ~= '' then redis.call('ZADD', KEYS[2], 0, entry) end
if expected ~= '' and expected ~= wanted then publish(KEYS[1], player) end
return 1
