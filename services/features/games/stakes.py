"""The stakes and clocks at which quick pairing offers a game."""

from contextlib import suppress
from typing import Any

from engine.game import AnyGame
from engine.messages import Refusal
from engine.table.settings import Settings, completed, entry_fee_of

CLOCKS_MS = (30_000, 10_000, 120_000)
"""The times for a move that are on offer. The first is the default."""
_HIGHER = (5, 25)  # multiples of the game's usual stake


def on_offer(game: AnyGame) -> list[int]:
    """The game's stakes for quick pairing, from the usual one up to the highest."""
    usual = _entry_fee(game, None)
    found = [usual]
    for stake in (usual * times for times in _HIGHER if game.stake_option and usual):
        with suppress(Refusal):  # skip a stake that the game's options don't allow
            found.append(_entry_fee(game, stake))
    return found


def options_for(game: AnyGame, stake: int | None) -> dict[str, Any]:
    """The options of a quick game at this stake, or with None at the usual one."""
    return dict(game.short_options) | ({game.stake_option: stake} if game.stake_option and stake else {})


def _entry_fee(game: AnyGame, stake: int | None) -> int:
    return entry_fee_of(completed(Settings(game.id, options=options_for(game, stake)), game), game)
