from services.features.ratings import ratings
from services.platform.feature import Feature

FEATURE = Feature(routes=[f"{__package__}.routes"], consumers=[ratings.CONSUMER])
