"""The manual, and the scripts that generate its reference pages. `make docs` runs them."""
