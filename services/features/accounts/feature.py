from services.features.accounts import lookalikes, name_claims, name_index, players
from services.platform.feature import Feature
from services.platform.migrations import Migration

FEATURE = Feature(
    routes=[f"{__package__}.{name}_routes" for name in ("player", "session", "cookie")],
    projections=[name_index.PROJECTION],
    api_tasks=[players.load_name_tables],
    migrations=[Migration("claims on names", lookalikes.lacks_claims, lookalikes.claim_all)],
    derived_keys={name_claims.FAMILY: "zset"},
    transient_keys=["name-lock", "guesses", "backfill"],
    rebuild=lookalikes.rebuild,
)
