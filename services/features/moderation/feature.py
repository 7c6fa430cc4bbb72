from engine.messages import Lane
from services.features.moderation import activity, bans, members, paused_tables
from services.platform.commit.wallets import WALLETS
from services.platform.feature import Feature
from services.platform.work.kinds import StreamWork

FEATURE = Feature(
    routes=[
        f"{__package__}.{name}_routes"
        for name in ("player", "correction", "oversight", "chat", "staff", "club", "announcement")
    ],
    projections=[paused_tables.PROJECTION, members.BANS],
    consumers=[activity.CONSUMER],
    work=[StreamWork(WALLETS, Lane.CHORE, step) for step in (bans.end_if_over, bans.enforce)],
)
