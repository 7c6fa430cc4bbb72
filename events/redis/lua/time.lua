local time = redis.call('TIME')
local redis_now = time[1] * 1000 + math.floor(time[2] / 1000)

-- Formats an integer in full, since Lua may print a number as large as a time in exponent form.
local function digits(number)
  return string.format('%.0f', number)
end
