-- Notes that a process is alive, and forgets those that no longer say so.
--   KEYS: the processes      ARGV: its record, the time, how long in ms a record lasts
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', ARGV[2] - ARGV[3])
redis.call('ZADD', KEYS[1], ARGV[2], ARGV[1])
redis.call('PEXPIRE', KEYS[1], ARGV[3])
