"""How much one address's flood of each route slows other players. Run: python -m benchmarks.flood"""
