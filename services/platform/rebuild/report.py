"""What a rebuild did."""

from dataclasses import dataclass, field


@dataclass
class Rebuilt:
    """How many streams were read, and how many entries were written and removed."""

    streams: int = 0
    written: int = 0
    removed: int = 0
    absent: int = 0
    """How many streams are named by others, and in neither tier."""
    failures: dict[str, str] = field(default_factory=dict)
    """Why each of these streams couldn't be restored."""
