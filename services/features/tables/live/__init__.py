"""A table's WebSocket, and the updates that it is sent."""
