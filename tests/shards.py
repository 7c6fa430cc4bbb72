"""Registers players in known shards. A player's id is random, unless it follows from an idempotency key."""

from itertools import count

from engine.names import player_id
from services.features.accounts import name_claims, players
from services.features.accounts.confusables import skeletons
from services.platform.commit.wallets import WALLETS


def home(name):
    """The shard of the wallet of whoever registers this name with `key_for(name)`."""
    return WALLETS.stream(player_id(name)).shard


def key_for(name, shard=None):
    keys = (f"a key that is long enough {number}" for number in count())
    return next(
        key for key in keys if WALLETS.stream(players.keyed_id(name, key)).shard == (shard or home(name))
    )


def register(anyone, name, shard=None):
    return type(anyone)(anyone.url, **anyone.post("/v1/players", {"name": name}, key_for(name, shard)))


def needs(name):
    """The shards that must be up for this name to be registered with no key."""
    return {name_claims.lock(key).shard for key in skeletons(name)}
