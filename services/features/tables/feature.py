from engine.messages import Lane
from services.features.tables import bot_moves, lobby, open_tables, table_work
from services.features.tables.throttle import throttled
from services.platform.commit.tables import TABLES
from services.platform.context import Context
from services.platform.feature import Feature
from services.platform.work.kinds import StreamWork


async def _sweep_watched_tables(context: Context) -> None:
    from services.features.tables.live import table_watch  # here, so that only an API node loads FastAPI

    await table_watch.sweep(context)


FEATURE = Feature(
    routes=[f"{__package__}.routes", f"{__package__}.story_routes", f"{__package__}.live.routes"],
    projections=[lobby.PROJECTION, open_tables.PROJECTION],
    work=[
        StreamWork(TABLES, Lane.CLOCK, throttled(table_work.enforce_clocks)),
        StreamWork(TABLES, Lane.CHORE, throttled(table_work.settle_and_deal)),
        StreamWork(TABLES, Lane.BOT, throttled(bot_moves.make_next)),
        StreamWork(TABLES, Lane.TRANSFER, table_work.finish_transfers),  # payouts to wallets aren't throttled
    ],
    api_tasks=[_sweep_watched_tables],
)
