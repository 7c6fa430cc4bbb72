"""`python -m services.cli`: the `croupier` command."""

from services.cli import main

main()
