-- Sets due times and index entries that were worked out from a stream, unless it has moved on since.
if not head_is(expected_hash) then return 0 end
apply_changes()
return 1
