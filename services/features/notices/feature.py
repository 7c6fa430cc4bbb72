from events.redis.keys import SHARDS
from services.features.notices import delivery, operator_news, table_news, tournament_news
from services.platform.feature import Feature
from services.platform.work.kinds import Routine

_EVERY_MS = 500
_CHANNELS = [shard.index(delivery.INDEX) for shard in SHARDS]

FEATURE = Feature(
    routes=[f"{__package__}.routes"],
    outboxes=[table_news.OUTBOX, tournament_news.OUTBOX, *operator_news.OUTBOXES],
    work=[Routine("notices", SHARDS[0], _EVERY_MS, delivery.deliver, _CHANNELS)],
)
