from engine.messages import Lane
from services.features.accounts import expiry, lookalikes, name_claims, name_index, players
from services.platform.commit.wallets import WALLETS
from services.platform.feature import Feature
from services.platform.migrations import Migration
from services.platform.work.kinds import StreamWork

FEATURE = Feature(
    routes=[f"{__package__}.{name}_routes" for name in ("player", "session", "cookie")],
    projections=[name_index.PROJECTION],
    work=[StreamWork(WALLETS, Lane.CLOCK, expiry.expire)],
    api_tasks=[players.load_name_tables],
    migrations=[Migration("claims on names", lookalikes.lacks_claims, lookalikes.claim_all)],
    derived_keys={name_claims.FAMILY: "hash"},
    transient_keys=["name-lock", "guesses", "backfill"],
    rebuild=lookalikes.rebuild,
)
