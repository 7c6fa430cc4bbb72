-- A message is only a hint, so being refused the channel must not stop a script between its writes.
local function publish(channel, message)
  redis.pcall('SPUBLISH', channel, message)
end
