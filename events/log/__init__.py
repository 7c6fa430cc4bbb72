"""The log's format: records, their hash chain and exported files. It imports nothing of Redis."""
