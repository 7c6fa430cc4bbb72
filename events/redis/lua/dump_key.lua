-- Returns a key's type, its expiry time (-1 for never) and its contents.      KEYS: the key
local kind = redis.call('TYPE', KEYS[1]).ok
local words = {}
if kind == 'string' then
  words = {redis.call('GET', KEYS[1])}
elseif kind == 'hash' then
  words = redis.call('HGETALL', KEYS[1])
elseif kind ~= 'none' then
  words = redis.call('ZRANGE', KEYS[1], 0, -1, 'WITHSCORES')
end
return {kind, redis.call('PEXPIRETIME', KEYS[1]), words}
