"""The server, and all that depends on uvicorn's internals. Check it when upgrading uvicorn."""
