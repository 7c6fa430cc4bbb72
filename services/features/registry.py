"""The list of features. The API, the worker, `rebuild` and backups know them only through this."""

from typing import Any

from events.store.archive import damage
from services.features.accounts.feature import FEATURE as ACCOUNTS
from services.features.chat.feature import FEATURE as CHAT
from services.features.doors.feature import FEATURE as DOORS
from services.features.games.feature import FEATURE as GAMES
from services.features.history.feature import FEATURE as HISTORY
from services.features.inbox.feature import FEATURE as INBOX
from services.features.journal.feature import FEATURE as JOURNAL
from services.features.matchmaking.feature import FEATURE as MATCHMAKING
from services.features.moderation.feature import FEATURE as MODERATION
from services.features.notices.feature import FEATURE as NOTICES
from services.features.privacy.feature import FEATURE as PRIVACY
from services.features.ratings.feature import FEATURE as RATINGS
from services.features.tables.feature import FEATURE as TABLES
from services.features.tournaments.feature import FEATURE as TOURNAMENTS
from services.features.wallets.feature import FEATURE as WALLETS
from services.platform.commit.projection import IndexWriter
from services.platform.feature import projections_of
from services.platform.journal import consuming
from services.platform.telemetry import growth, presence
from services.platform.work import roster

FEATURES = (
    GAMES,
    ACCOUNTS,
    WALLETS,
    CHAT,
    TABLES,
    HISTORY,
    DOORS,
    NOTICES,
    JOURNAL,
    TOURNAMENTS,
    RATINGS,
    MATCHMAKING,
    INBOX,
    MODERATION,
    PRIVACY,
)

PROJECTIONS: list[IndexWriter[Any]] = [
    *projections_of(FEATURES),
    *(box for one in FEATURES for box in one.outboxes),
]
CONSUMERS = [consumer for feature in FEATURES for consumer in feature.consumers]
WORK = [*(work for feature in FEATURES for work in feature.work), *map(consuming.routine, CONSUMERS)]
MIGRATIONS = [migration for feature in FEATURES for migration in feature.migrations]
NOT_BACKED_UP = {
    damage.FAMILY,
    growth.FAMILY,
    presence.FAMILY,
    roster.FAMILY,
    *(family for feature in FEATURES for family in (*feature.derived_keys, *feature.transient_keys)),
    *(family for consumer in CONSUMERS for family in consumer.key_types),
}
