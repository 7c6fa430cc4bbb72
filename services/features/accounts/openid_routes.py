"""Routes that get an ID token from the OpenID provider, and that link its login to a player."""

from typing import Annotated, Literal

from fastapi import APIRouter, Request, Response
from msgspec import Meta, Struct

from engine.messages import Forbidden
from services.features.accounts.callers import caller
from services.features.accounts.openid import code_flow, id_tokens, links, provider
from services.features.accounts.player_routes import Me, describe
from services.features.accounts.session_routes import (
    SIGN_INS,
    Nonce,
    TypedIdToken,
    TypedSecret,
    client_of,
)
from services.platform.http.json_io import body_of, parse, reply
from services.platform.http.openapi import described
from services.platform.http.requests import context_of, outside, quota_of, token_of

router = APIRouter(prefix="/v1", tags=["accounts"])


class _Flow(Struct, frozen=True, forbid_unknown_fields=True):
    secret: Annotated[
        str, Meta(min_length=32, max_length=256, description="Random, and new for each sign-in")
    ]
    redirect_uri: Annotated[
        str, Meta(min_length=1, max_length=2000, description="Your page, as it is registered at the provider")
    ]


class OpenIdStart(_Flow, frozen=True, forbid_unknown_fields=True):
    """With `prompt`, the provider asks who the player is, even if the browser is signed in there."""

    prompt: Literal["login"] | None = None


class OpenIdFinish(_Flow, frozen=True, forbid_unknown_fields=True):
    """What you started with, and the `code` and `state` that the provider added to your page's address."""

    code: Annotated[str, Meta(min_length=1, max_length=4096)]
    state: Annotated[str, Meta(max_length=256)]


class ProviderPage(Struct, frozen=True):
    """The provider's sign-in page, to send the player to."""

    url: str


class IssuedIdToken(Struct, frozen=True):
    """An ID token, with which you can sign in or link a login, once."""

    id_token: str


class LoginToLink(Struct, frozen=True, forbid_unknown_fields=True):
    """If you have a `password`, you must give it."""

    id_token: TypedIdToken
    nonce: Nonce | None = None
    password: TypedSecret | None = None


@router.post("/sessions/openid/start", **described(ProviderPage, body=OpenIdStart, errors=[409]))
async def start_openid(request: Request) -> Response:
    """Begins a sign-in at the OpenID provider. Keep the `secret` until the player comes back."""
    quota_of(request).charge_address(SIGN_INS)
    asked = parse(await body_of(request), OpenIdStart)
    async with outside(request):
        url = await code_flow.start(
            provider.of(context_of(request)), asked.secret, asked.redirect_uri, asked.prompt
        )
    return reply(ProviderPage(url))


@router.post("/sessions/openid/finish", **described(IssuedIdToken, body=OpenIdFinish, errors=[401, 409]))
async def finish_openid(request: Request) -> Response:
    """Trades the provider's code for an ID token. A code works once."""
    quota_of(request).charge_address(SIGN_INS)
    asked = parse(await body_of(request), OpenIdFinish)
    async with outside(request):
        token = await code_flow.finish(
            provider.of(context_of(request)), asked.secret, asked.redirect_uri, asked.code, asked.state
        )
    return reply(IssuedIdToken(token))


@router.put("/me/openid", **described(Me, body=LoginToLink, errors=[409], token="required"))
async def link_login(request: Request) -> Response:
    """Links your login at the OpenID provider to this player, so that it signs you in from now on."""
    wallet, context = await caller(request), context_of(request)
    quota_of(request).charge(SIGN_INS, wallet.id)
    asked, token = parse(await body_of(request), LoginToLink), token_of(request)
    try:
        async with outside(request):
            login = await id_tokens.verify(provider.of(context), asked.id_token, asked.nonce)
        await links.link(context, client_of(request), wallet.id, token, login, asked.password)
    except id_tokens.BadIdToken as error:  # a 401 would say that the caller's own token has stopped working
        raise Forbidden("wrong_id_token", str(error)) from None
    return reply(await describe(context, wallet))
