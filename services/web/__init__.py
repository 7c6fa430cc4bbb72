"""The browser client: plain ES modules, with no build step and nothing loaded from elsewhere."""
