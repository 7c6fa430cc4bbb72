"""The event store on Redis: streams, due sets, indexes, the live feed and each shard's clock."""
