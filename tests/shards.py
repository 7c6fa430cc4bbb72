"""Which shards a player's name depends on."""

from engine.names import player_id
from services.features.accounts import name_claims
from services.features.accounts.confusables import skeletons
from services.platform.commit.wallets import WALLETS


def home(name):
    """The shard of the wallet of whoever registers under this name."""
    return WALLETS.stream(player_id(name)).shard


def needs(name):
    """The shards that must be up for this name to be registered."""
    return {home(name), *(name_claims.lock(key).shard for key in skeletons(name))}
