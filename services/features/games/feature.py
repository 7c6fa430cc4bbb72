from services.platform.feature import Feature

FEATURE = Feature(routes=[f"{__package__}.routes"])
