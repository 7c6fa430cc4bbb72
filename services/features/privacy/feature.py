from engine.messages import Lane
from services.features.privacy import erasure
from services.platform.commit.wallets import WALLETS
from services.platform.feature import Feature
from services.platform.work.kinds import StreamWork

FEATURE = Feature(routes=[f"{__package__}.routes"], work=[StreamWork(WALLETS, Lane.CHORE, erasure.finish)])
