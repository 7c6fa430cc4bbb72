"""Registering and authenticating players. Names and logins live in their wallets' streams."""

import hmac
import re
from hashlib import sha256
from secrets import token_urlsafe

from engine import unicode, wallet
from engine.messages import Forbidden, Refusal
from engine.names import player_id, player_ids, tidy_name
from engine.wallet import Wallet
from services.actions import capacity
from services.commit.loading import NotFound
from services.context import Context
from services.projections import names

_TOKEN = re.compile(r"(?P<player>[0-9a-f]{16})\.[\w-]{1,100}", re.ASCII)


class Unauthorized(Exception):
    """The caller hasn't shown who they are."""


async def register(context: Context, typed_name: str) -> tuple[Wallet, str]:
    """Makes a player, and gives their wallet and the only copy of their token."""
    with unicode.using(unicode.VERSIONS[-1]):
        name = tidy_name(typed_name)
        player = player_id(name)
    if len(player_ids(typed_name)) > 1 and await names.find(context, typed_name):
        raise _name_taken()
    await capacity.require_room(context, context.wallets.type.stream(player))
    token = new_token(player)
    grant = context.settings.starting_balance
    created = await context.wallets.create(
        player, lambda time: wallet.create(player, name, hashed(token), grant, time.now)
    )
    if created is None:
        raise _name_taken()
    return created.state, token


def _name_taken() -> Refusal:
    return Refusal("name_taken", "Somebody already has that name.")


async def authenticate(context: Context, token: str) -> Wallet:
    if parsed := _TOKEN.fullmatch(token):
        try:
            found = (await context.wallets.read(parsed["player"])).state
        except NotFound:
            pass
        else:
            if found.token_hash and hmac.compare_digest(found.token_hash, hashed(token)):
                return admitted(found)
    raise Unauthorized("That token isn't valid.")


def admitted(player: Wallet) -> Wallet:
    if player.banned:
        raise Forbidden("banned", "The operator has banned you from this service. Your ISK is kept for you.")
    return player


def new_token(player: str) -> str:
    return f"{player}.{token_urlsafe(32)}"


def hashed(token: str) -> str:
    # A token is 256 random bits, so a slow hash would add nothing.
    return sha256(token.encode()).hexdigest()
