"""What players and the operator do, whether they ask over HTTP, over a socket or through a worker."""
