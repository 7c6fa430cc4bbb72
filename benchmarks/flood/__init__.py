"""What one address can do to another table, on each route in turn. Run: python -m benchmarks.flood"""
