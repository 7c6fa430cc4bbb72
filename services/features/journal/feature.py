from events.redis.keys import SHARDS
from services.features.journal import backfill, intake, tiles
from services.platform.commit import outbox
from services.platform.commit.journal import JOURNAL
from services.platform.context import Context
from services.platform.feature import Feature
from services.platform.journal import consuming, positions
from services.platform.migrations import Migration
from services.platform.work.kinds import Routine

_OUTBOXES = [shard.index(outbox.INDEX) for shard in SHARDS]


async def fill(context: Context) -> bool:
    """Enters every outcome that is waiting. On a journal's first run, it enters all earlier ones first."""
    if await backfill.is_needed(context):
        await backfill.run(context)
    return await intake.empty_outboxes(context)


FEATURE = Feature(
    routes=[f"{__package__}.feed_routes", f"{__package__}.proof_routes"],
    projections=[tiles.PROJECTION],
    consumers=[positions.CONSUMER],
    work=[Routine("journal", JOURNAL.shard, consuming.EVERY_MS, fill, _OUTBOXES)],
    migrations=[Migration("the journal", backfill.is_needed, backfill.run, holds_requests=False)],
)
