"""A simulated club with planted cheats, to measure the integrity report. Run: python -m benchmarks.club"""
