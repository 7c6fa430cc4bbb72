"""An API node: HTTP and WebSocket over the shared commit path. Any node can serve any table."""
