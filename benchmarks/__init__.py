"""Measurements of speed and memory. Each is a script: see docs/performance.md."""
