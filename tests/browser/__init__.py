"""The client in real Chromium. A package, so that Playwright's event loop ends before other tests start."""
