from services.platform.feature import Feature

FEATURE = Feature(routes=[f"{__package__}.routes"], gate=f"{__package__}.gate")
