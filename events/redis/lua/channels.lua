-- Whether this user's ACL allows a channel.      KEYS: the channel
return redis.acl_check_cmd('SPUBLISH', KEYS[1], '') and redis.acl_check_cmd('SSUBSCRIBE', KEYS[1])
