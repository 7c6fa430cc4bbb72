"""What a feature declares about itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from services.platform.commit.projection import Projection


@dataclass(frozen=True, kw_only=True)
class Feature:
    routes: Sequence[str] = ()
    projections: Sequence[Projection[Any]] = ()
