-- Replaces a stream's entries in the catalog, unless the archiver has moved on since they were worked out.
--   KEYS: as for trim.lua      ARGV: its name, its last archived record, then each segment's last record and id
if last_archived() ~= tonumber(ARGV[2]) then return 0 end
redis.call('DEL', KEYS[4])
for place = 3, #ARGV - 2, 2 do redis.call('ZADD', KEYS[4], ARGV[place], ARGV[place + 1]) end
redis.call('HSET', catalog, name, ARGV[#ARGV] .. ARGV[#ARGV - 1])
return 1
