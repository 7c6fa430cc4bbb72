"""`python -m services.cli`: the `croupier` command."""

from services.cli import main

if __name__ == "__main__":  # an API node's child processes import this too
    main()
