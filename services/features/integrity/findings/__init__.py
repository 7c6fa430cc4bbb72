"""Statistical tests that flag likely cheating, and biased shuffles. docs/integrity.md explains each."""
