"""A table being opened, restored, unlisted and closed, in words."""

from engine.game import AnyGame
from engine.story import Line, Who, duration, moment, say
from engine.table import events as e
from engine.table.hosting import registry
from engine.table.settings import Settings
from engine.table.state import Table
from engine.table.words import option_words

LifeCycleEvent = e.TableRestored | e.TableUnlisted | e.CloseRequested | e.TableClosed

CLOSURES: dict[e.Closure, str] = {
    "host": "on the host's order",
    "operator": "on an operator's order",
    "idle": "after a day with no move",
    "unattended": "after too many time-outs with no move by a person",
    "empty": "as nobody sits at it",
    "games": "as its last game has been played",
    "match": "as too few are left to finish its match",
    "cancelled": "as its tournament has been cancelled",
    "fault": "as its game has a fault",
    "unfilled": "as one of its players couldn't be seated",
}


def tell(table: Table, event: LifeCycleEvent, _who: Who) -> Line:
    match event:
        case e.TableRestored():
            return _restoration(table, event)
        case e.TableUnlisted():
            return say("table", "An operator takes the table out of the lobby.")
        case e.CloseRequested(closure):
            return say("table", "The table will close once this game is settled, {}.", CLOSURES[closure])
        case e.TableClosed(closure):
            return say("table", "The table closes, {}.", CLOSURES[closure])


def created(event: e.TableCreated, name: str) -> list[Line]:
    settings = event.settings
    game = registry.version(settings.game, event.game_version)
    template = 'The table "{}" opens for {}, with {} seats.'
    return [
        say("table", template, name, game.name, settings.seats or 0),
        terms(game, settings),
    ]


def terms(game: AnyGame, settings: Settings) -> Line:
    """The table's clock and the game's options, in one line."""
    clock = "Moves have no timer"
    if settings.turn_ms is not None:
        clock = f"A move may take {duration(settings.turn_ms)}"
        clock += f", and each player has a bank of {duration(settings.bank_ms)}" if settings.bank_ms else ""
    options = option_words.in_words(game, settings.options)
    return say("detail", "{}{}.", clock, options and f". {options}")


def _restoration(table: Table, event: e.TableRestored) -> Line:
    template = (
        "The table is restored from a backup taken at {}, and anything that happened after that is undone.{}"
        " The next game gets a new seed, and players must commit to new entropy."
    )
    called_off = " The locked deal is cancelled." if table.lock else ""
    if event.voided_game:
        called_off = f" Game {event.voided_game} can't go on, since its cards may have been seen."
    return say("table", template, moment(event.backup_at), called_off)
