-- Returns the signing key's secret. It first stores the given key, if there is none or if told to replace it.
--   KEYS: the signing keys      ARGV: a secret, its public key's id, that key, whether to replace
if ARGV[4] == '1' or redis.call('HEXISTS', KEYS[1], 'secret') == 0 then
  redis.call('HSET', KEYS[1], 'secret', ARGV[1], 'public:' .. ARGV[2], ARGV[3])
end
return redis.call('HGET', KEYS[1], 'secret')
