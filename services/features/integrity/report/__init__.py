"""The files that `croupier audit --out` writes."""
