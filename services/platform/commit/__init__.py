"""The one commit path: load, decide, append, fold. HTTP, sockets and workers all use it."""
