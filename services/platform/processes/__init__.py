"""Running a process: its background tasks, its child processes and its garbage collection."""
