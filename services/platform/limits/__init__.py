"""How much one caller may ask of a node. docs/limits.md has the numbers."""
