"""The shell: the only place where the rules and the log meet."""
