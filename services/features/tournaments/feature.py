from engine.messages import Lane
from services.features.tournaments import listing, tournament_work
from services.platform.commit.tournaments import TOURNAMENTS
from services.platform.feature import Feature
from services.platform.work.kinds import StreamWork

FEATURE = Feature(
    routes=[f"{__package__}.routes"],
    projections=[listing.PROJECTION],
    work=[
        StreamWork(TOURNAMENTS, Lane.CHORE, tournament_work.start_and_open_tables),
        StreamWork(TOURNAMENTS, Lane.TRANSFER, tournament_work.pay_out),
    ],
)
