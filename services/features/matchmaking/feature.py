from engine.messages import Lane
from services.features.matchmaking import acceptance, challenges, pairing, seek_store
from services.platform.feature import Feature
from services.platform.work.kinds import DocumentWork, Routine

FEATURE = Feature(
    routes=[f"{__package__}.challenge_routes", f"{__package__}.seek_routes"],
    work=[
        DocumentWork("challenge", Lane.TRANSFER, challenges.document, acceptance.seat_players),
        Routine("pairing", seek_store.SHARD, 500, pairing.pair, [seek_store.CHANNEL]),
    ],
    transient_keys=["seeks", "seekers"],
    rebuild=acceptance.reschedule_all,
)
