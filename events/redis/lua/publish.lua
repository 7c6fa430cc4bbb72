-- Publishes a message and ignores errors, so that a denied channel can't stop a script between its writes.
local function publish(channel, message)
  redis.pcall('SPUBLISH', channel, message)
end
