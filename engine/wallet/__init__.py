"""A player's wallet. ISK enters by a grant, and leaves or returns only by transfer."""

from engine.wallet.deciding import create, create_for_bot, decide, due, reopen, why_no_grant
from engine.wallet.evolving import evolve
from engine.wallet.state import Wallet

__all__ = ["Wallet", "create", "create_for_bot", "decide", "due", "evolve", "reopen", "why_no_grant"]
