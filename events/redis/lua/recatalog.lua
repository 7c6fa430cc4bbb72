-- Replaces a stream's entries in the catalog, unless the archiver has moved on since they were worked out.
--   KEYS: as for trim.lua
--   ARGV: its name, its last archived record, its last segment's name, then each segment's last record and id
if last_archived() ~= tonumber(ARGV[2]) then return 0 end
redis.call('DEL', KEYS[4])
for place = 4, #ARGV - 2, 2 do redis.call('ZADD', KEYS[4], ARGV[place], ARGV[place + 1]) end
redis.call('HSET', catalog, name, ARGV[#ARGV] .. ARGV[#ARGV - 1])
redis.call('HSETNX', catalog, 'latest', ARGV[3])
return 1
