-- Counts a guess at a password. Returns 0, or else the ms until this address may guess again.
--   KEYS: the address's debt, as the time that the key has to live; the count of everyone's wrong guesses
--   ARGV: the most debt at which it may guess, a guess's cost, its cost in an attack, how many guesses
--         make an attack, and how long they are counted. Times are in ms.
local debt = math.max(redis.call('PTTL', KEYS[1]), 0)
if debt > tonumber(ARGV[1]) then return debt - ARGV[1] end
local guesses = redis.call('INCR', KEYS[2])
redis.call('PEXPIRE', KEYS[2], ARGV[5], 'NX')
redis.call('SET', KEYS[1], '', 'PX', debt + (guesses > tonumber(ARGV[4]) and ARGV[3] or ARGV[2]))
return 0
