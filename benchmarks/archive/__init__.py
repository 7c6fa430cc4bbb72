"""What the archive saves, and what it costs. Run: python -m benchmarks.archive --help"""
