-- Sets due times and index entries that were computed from a stream, unless its head has changed since.
if not head_is(expected_hash) then return 0 end
apply_changes()
return 1
