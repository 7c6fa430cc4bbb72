"""The service's features, one folder each. `registry.py` lists them."""
