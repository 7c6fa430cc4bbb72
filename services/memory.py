"""Keeps the garbage collector's pauses short in a process that holds thousands of tables."""

import gc


def settle() -> None:
    """Call once start-up is over."""
    gc.freeze()  # what start-up made lives for ever
    # A move makes many objects and no cycles. Young scans stay small, and a scan of everything is rare.
    gc.set_threshold(5000, 1, 500)
