from services.features.history import history, results
from services.platform.feature import Feature

FEATURE = Feature(
    routes=[f"{__package__}.routes", f"{__package__}.player_routes", f"{__package__}.receipt_routes"],
    projections=[results.PROJECTION, history.PROJECTION],
)
