-- Remembers the most replicas that this primary has had, since one that is cut off may be promoted.
--   KEYS: the note      ARGV: how many are attached, the primary's history, the history that it took over
local noted = redis.call('HMGET', KEYS[1], 'count', 'history')
local was_promoted = noted[2] == ARGV[3] and ARGV[3] ~= ARGV[2] -- if so, ignore the old primary's count
local count = math.max(tonumber(ARGV[1]), not was_promoted and tonumber(noted[1]) or 0)
if count == 0 then
  if noted[1] then redis.call('DEL', KEYS[1]) end
elseif count ~= tonumber(noted[1]) or noted[2] ~= ARGV[2] then
  redis.call('HSET', KEYS[1], 'count', count, 'history', ARGV[2])
end
return count
