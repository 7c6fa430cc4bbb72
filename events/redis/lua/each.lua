-- Runs `script` several times in one call. A failed run returns nil, and doesn't stop the others.
--   KEYS and ARGV: those of each run in turn, all of one length. The last of ARGV is the number of runs.
local runs = tonumber(ARGV[#ARGV])
local keys, args, replies = #KEYS / runs, (#ARGV - 1) / runs, {}
for run = 0, runs - 1 do
  local own_keys = {unpack(KEYS, run * keys + 1, (run + 1) * keys)}
  local worked, reply = pcall(script, own_keys, {unpack(ARGV, run * args + 1, (run + 1) * args)})
  replies[run + 1] = worked and reply
end
return replies
