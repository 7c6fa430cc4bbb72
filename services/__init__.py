"""The imperative shell: the only package that uses both the rules (`engine`) and the store (`events`)."""
