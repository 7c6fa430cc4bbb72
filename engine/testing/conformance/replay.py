"""The law that a table's state can be rebuilt from its log alone."""

import msgspec

from engine import table as tables
from engine.game import AnyGame
from engine.messages import Event
from engine.table import Table
from engine.table import events as e
from engine.table.viewing import you
from engine.testing.conformance.contents import leaves
from engine.testing.conformance.sessions import Session


def folding_the_log_gives_the_live_state(session: Session) -> None:
    game = session.game
    kinds = {kind.TYPE: kind for kind in (*e.ALL, *game.events)}
    assert len(kinds) == len(e.ALL) + len(game.events), "two types of event share a name"
    from_record_1 = from_game_start = None
    for commit in session.commits:
        for event in commit.events:
            assert event.TYPE in kinds, f"{event.TYPE} isn't among the game's declared events"
            stored = _through_json(event, kinds[event.TYPE])
            from_record_1 = tables.evolve(from_record_1, stored)
            from_game_start = tables.evolve(None if type(event) is e.GameStarted else from_game_start, stored)
            _can_be_shown(from_record_1, game)
        assert from_record_1 == commit.after, "folding from record 1 gives another state"
        assert from_game_start == commit.after, "folding from the game's start gives another state"


def _through_json(event: Event, kind: type[Event]) -> Event:
    assert not any(isinstance(leaf, float) for leaf in leaves(event)), f"{event} holds a float"
    plain = msgspec.to_builtins(event)
    assert plain == msgspec.to_builtins(event, str_keys=True), f"{event} has keys that aren't text"
    stored = msgspec.json.decode(msgspec.json.encode(event, order="sorted"), type=kind)
    assert stored == event, f"{event} comes back from JSON as {stored}"
    return stored


def _can_be_shown(table: Table, game: AnyGame) -> None:
    """Anyone may ask for the view after any record, also one in the middle of a commit."""
    view = tables.view(table, None, head="", now=table.at)
    assert isinstance(view.state, game.public_state) or table.game is None
    # A player's view is the spectator's, plus `you`.
    msgspec.json.encode([view, *(you(table, seat.player) for seat in table.seats.values())])
