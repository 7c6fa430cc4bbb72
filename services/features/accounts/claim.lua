-- Adds a player to a skeleton's claimants, or takes them out. Returns 1 if that changed anything.
--   KEYS: a shard's claims      ARGV: the skeleton's digest, the player, 1 to add or 0 to take out
local others, had = {}, '0'
for id in string.gmatch(redis.call('HGET', KEYS[1], ARGV[1]) or '', '%S+') do
  if id == ARGV[2] then had = '1' else table.insert(others, id) end
end
if had == ARGV[3] then return 0 end
if ARGV[3] == '1' then table.insert(others, ARGV[2]) end
if #others == 0 then return redis.call('HDEL', KEYS[1], ARGV[1]) end
redis.call('HSET', KEYS[1], ARGV[1], table.concat(others, ' '))
return 1
