"""The composition root: all that a process needs in order to read and commit."""

from engine.messages import Lane
from engine.table.clocks import LONGEST_FORGIVEN_GAP_MS
from events.database import Database
from events.feed import Feed
from events.pulse import Pulse
from events.store import Store
from services.journal.journal import Journal
from services.journal.tables import TABLES
from services.journal.wallets import WALLETS
from services.settings import Settings


class House:
    def __init__(self, settings: Settings, database: Database, *, serves_players: bool) -> None:
        self.settings = settings
        self.database = database
        self.store = Store(database)
        self.feed = Feed(database)
        self.pulse = Pulse(
            database, beats=serves_players, clock_lane=Lane.CLOCK, longest_silence_ms=LONGEST_FORGIVEN_GAP_MS
        )
        self.tables = Journal(TABLES, self.store, self.pulse)
        self.wallets = Journal(WALLETS, self.store, self.pulse)
