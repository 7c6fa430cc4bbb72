"""What all WebSocket routes share: the hello, sending frames, and closing with a reason."""
