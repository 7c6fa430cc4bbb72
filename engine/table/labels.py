"""What players are called. A log holds only their ids, so whoever shows it supplies the names."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from engine.table.values import Result

_ID_DIGITS = 6


class Label(NamedTuple):
    """How one account appears now."""

    name: str
    is_bot: bool = False
    is_erased: bool = False


class Labels:
    """The labels of the players who appear in one view, story or list."""

    __slots__ = ("_latest", "by_id")

    def __init__(self, by_id: Mapping[str, Label]) -> None:
        self.by_id = by_id
        self._latest: tuple[Result, Result] | None = None

    @classmethod
    def of_names(cls, names: Mapping[str, str]) -> "Labels":
        return cls({id: Label(name) for id, name in names.items()})

    @property
    def has_an_erased_player(self) -> bool:
        return any(label.is_erased for label in self.by_id.values())

    def name(self, player: str, logged: str = "") -> str:
        """`logged` is the name in the log, if any: that of a house bot, or one from an earlier release."""
        label = self.by_id.get(player)
        return label.name if label else logged or unnamed(player)

    def is_bot(self, player: str) -> bool:
        label = self.by_id.get(player)
        return label is not None and label.is_bot

    def result(self, result: Result) -> Result:
        """The result with its players' names. The latest is kept, since every view of a table has it."""
        if self._latest is None or self._latest[0] is not result:
            players = tuple(replace(one, name=self.name(one.player, one.name)) for one in result.players)
            self._latest = result, replace(result, players=players)
        return self._latest[1]


NO_LABELS = Labels({})


def unnamed(player: str) -> str:
    """What to call a player whose name isn't known."""
    return f"Player {player[:_ID_DIGITS]}"


def erased(player: str) -> Label:
    return Label(f"Former player {player[:_ID_DIGITS]}", is_erased=True)
