from engine.messages import Lane
from services.features.accounts import adoption, expiry, lookalikes, name_claims, players
from services.platform.commit.wallets import WALLETS
from services.platform.feature import Feature
from services.platform.migrations import Migration
from services.platform.work.kinds import StreamWork

FEATURE = Feature(
    routes=[f"{__package__}.{name}_routes" for name in ("player", "session", "cookie", "openid")],
    work=[StreamWork(WALLETS, Lane.CHORE, expiry.expire)],
    api_tasks=[players.load_name_tables],
    migrations=[
        Migration("the directory of names", adoption.is_needed, adoption.run),
        Migration("claims on names", lookalikes.lacks_claims, lookalikes.claim_all),
    ],
    derived_keys={name_claims.FAMILY: "hash"},
    transient_keys=["name-lock", "openid-lock", "guesses", "backfill"],
    rebuild=lookalikes.rebuild,
)
