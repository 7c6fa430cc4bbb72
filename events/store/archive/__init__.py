"""The archive: the older part of each stream, as segments in object storage."""
