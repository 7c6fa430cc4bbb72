-- Appends commits from a backup to a stream. It skips those already there, so it is safe to resend.
--   KEYS: the stream      ARGV: for each commit, its last record's number and hash, and its records
local last = redis.call('XREVRANGE', KEYS[1], '+', '-', 'COUNT', 1)[1]
local held = last and tonumber(string.match(last[1], '^%d+')) or 0
for place = 1, #ARGV, 3 do
  if tonumber(ARGV[place]) > held then
    redis.call('XADD', KEYS[1], ARGV[place] .. '-0', 'hash', ARGV[place + 1], 'records', ARGV[place + 2])
  end
end
