"""The players in a table's story, by name."""

from collections.abc import Mapping

from engine.story import PlayerPart
from engine.table.labels import Labels
from engine.table.values import Seat


class Cast:
    """Called with the number of a taken seat, it returns its player's name. So it is a game's `Who`."""

    __slots__ = ("_labels", "_seats")

    def __init__(self, seats: Mapping[int, Seat], labels: Labels) -> None:
        self._seats, self._labels = seats, labels

    def __call__(self, seat: int) -> PlayerPart:
        sitter = self._seats[seat]
        return PlayerPart(self._labels.name(sitter.player, sitter.name), seat)

    def player(self, id: str, logged: str, seat: int | None = None) -> PlayerPart:
        """The name of someone who may have no seat."""
        return PlayerPart(self._labels.name(id, logged), seat)
