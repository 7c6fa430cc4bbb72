"""Signing up and in: passwords, ID tokens, recovery codes and sessions."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from msgspec import UNSET, Meta, Raw, Struct, UnsetType

from engine.messages import OPERATOR, Malformed
from services.features.accounts import accounts, acts, credentials, labels, players, sessions
from services.features.accounts.callers import Reason, caller, require_operator
from services.features.accounts.credentials import Client, Login
from services.features.accounts.openid import id_tokens, links, provider
from services.features.accounts.player_routes import REGISTRATIONS, Registered, TypedName
from services.platform.errors import NotFound
from services.platform.http.json_io import body_of, parse, reply
from services.platform.http.openapi import described
from services.platform.http.requests import (
    bill,
    context_of,
    job_of,
    known_id,
    link_to,
    outside,
    quota_of,
    token_of,
)
from services.platform.limits.offloading import Offloader
from services.platform.limits.rates import Rate, RateLimit

SHORTEST_PASSWORD, LONGEST_PASSWORD = 8, 256

TypedSecret = Annotated[str, Meta(max_length=LONGEST_PASSWORD)]
NewPassword = Annotated[
    str, Meta(max_length=LONGEST_PASSWORD, description="At least 8 characters, and not easy to guess")
]
TypedIdToken = Annotated[str, Meta(max_length=16_384, description="From the OpenID provider. It works once")]
Nonce = Annotated[str, Meta(max_length=256, description="If you give it, the ID token must have this nonce")]

SIGN_INS = RateLimit("sign-ins", player=Rate(1, 20), address=Rate(5, 200))
_ONE_A_MINUTE = Rate(1 / 60, 2000)  # slow, because a session can stay in Redis for good
NEW_SESSIONS = RateLimit("new sessions", player=_ONE_A_MINUTE, address=_ONE_A_MINUTE)
_PASSWORD_JOBS = Offloader("sign-ins", most_per_address=64, most=512, within_s=30)

router = APIRouter(prefix="/v1", tags=["accounts"])


class Registration(Struct, frozen=True, forbid_unknown_fields=True):
    name: TypedName
    password: NewPassword | None = None
    invitation: Annotated[str, Meta(max_length=200, description="An invitation's code")] | None = None


class SignIn(Struct, frozen=True, forbid_unknown_fields=True):
    name: TypedName
    password: TypedSecret


class IdTokenSignIn(Struct, frozen=True, forbid_unknown_fields=True):
    """`name` is used only on a first visit. Without it, a free name is made from the token's claims."""

    id_token: TypedIdToken
    nonce: Nonce | None = None
    name: TypedName | None = None


class _IdTokenProbe(Struct):
    id_token: Raw = Raw()


class Recovery(Struct, frozen=True, forbid_unknown_fields=True):
    name: TypedName
    recovery_code: TypedSecret
    password: NewPassword


class PasswordReset(Struct, frozen=True, forbid_unknown_fields=True):
    code: Annotated[str, Meta(max_length=200, description="The last part of the operator's link")]
    password: NewPassword


class ResetLink(Struct, frozen=True):
    """A link with which a player sets a new password, once. It is shown only this once."""

    link: str
    code: str
    expires_at: int


class PasswordChange(Struct, frozen=True, forbid_unknown_fields=True):
    password: NewPassword
    current: TypedSecret | None = None


class SignedIn(Registered, frozen=True):
    """A player and a new token. With a new password there is a `recovery_code`. Both are shown this once."""

    recovery_code: str | UnsetType = UNSET


class RecoveryCode(Struct, frozen=True):
    """A new recovery code, which replaces any earlier one. It is shown only this once."""

    recovery_code: str


class OpenSession(Struct, frozen=True):
    """One of your sessions. `device` is the User-Agent that signed in, or empty for your first token."""

    id: str
    created_at: int
    device: str
    current: bool


class Sessions(Struct, frozen=True):
    items: Sequence[OpenSession]


@router.post("/players", **described(SignedIn, body=Registration, status=201, errors=[403, 409], costly=True))
async def register(request: Request) -> Response:
    """Choose a name, and get a wallet and a token. A club may require an `invitation`.

    For a day, the same `Idempotency-Key` of 16 characters or more gives the same player, and another token.
    """
    quota_of(request).charge_address(REGISTRATIONS)
    asked, key = parse(await body_of(request), Registration), request.headers.get("idempotency-key", "")
    password = None if asked.password is None else _long_enough(asked.password)
    with bill(request, None):
        login = await players.sign_up(
            context_of(request), client_of(request), asked.name, password, key, asked.invitation
        )
    return await _signed_in(request, login)


@router.post(
    "/sessions", **described(SignedIn, body=[SignIn, IdTokenSignIn], status=201, errors=[401, 403, 409])
)
async def sign_in(request: Request) -> Response:
    """Signs in with a name and password, or with an ID token, which registers a player on their first visit.

    After a lost reply, an ID token works again with the same `Idempotency-Key` of 16 characters or more.
    """
    quota_of(request).charge_address(SIGN_INS)
    if parse(body := await body_of(request), _IdTokenProbe).id_token:
        return await _signed_in(request, await _by_id_token(request, parse(body, IdTokenSignIn)))
    asked = parse(body, SignIn)
    return await _signed_in(
        request,
        await credentials.sign_in(context_of(request), client_of(request), asked.name, asked.password),
    )


@router.post("/sessions/recovery", **described(SignedIn, body=Recovery, status=201, errors=[401, 403]))
async def recover_account(request: Request) -> Response:
    """Spends a recovery code on a new password, and ends every other session.

    After a lost reply, the same request with the same `Idempotency-Key` works again.
    """
    quota_of(request).charge_address(SIGN_INS)
    asked, context = parse(await body_of(request), Recovery), context_of(request)
    password, key = _long_enough(asked.password), request.headers.get("idempotency-key", "")
    return await _signed_in(
        request,
        await credentials.recover(
            context, client_of(request), asked.name, asked.recovery_code, password, key
        ),
    )


@router.post("/players/{id}/reset", **described(ResetLink, errors=[404, 409], token="required"))
async def offer_reset(request: Request, id: str, reason: Reason = None) -> Response:
    """For the operator: makes a link that sets a player's password. Until it is used, nothing changes."""
    await require_operator(request)
    context = context_of(request)
    wallet = (await context.wallets.read(known_id("player", id))).state
    code, expires_at = await credentials.offer_reset(context, wallet)
    await acts.record(context, OPERATOR, "reset_password", player=id, reason=reason)
    return reply(ResetLink(link_to(request, f"#/reset/{code}"), code, expires_at))


@router.post("/sessions/reset", **described(SignedIn, body=PasswordReset, status=201, errors=[401]))
async def reset_password(request: Request) -> Response:
    """Spends the code in the operator's link on a new password, and ends every other session.

    After a lost reply, the same request with the same `Idempotency-Key` works again.
    """
    quota_of(request).charge_address(SIGN_INS)
    asked, context = parse(await body_of(request), PasswordReset), context_of(request)
    password, key = _long_enough(asked.password), request.headers.get("idempotency-key", "")
    return await _signed_in(
        request, await credentials.reset(context, client_of(request), asked.code, password, key)
    )


@router.post("/sessions/link", **described(SignedIn, status=201, token="required"))
async def link_device(request: Request) -> Response:
    """Makes another token, for you to carry to another device."""
    wallet = await caller(request)
    quota_of(request).charge(SIGN_INS, wallet.id)
    login = await credentials.link(context_of(request), client_of(request), wallet, token_of(request))
    return await _signed_in(request, login)


@router.put("/me/password", **described(RecoveryCode, body=PasswordChange, token="required"))
async def set_password(request: Request) -> Response:
    """Sets a password, or with the `current` one changes it, which ends every other session."""
    wallet, context = await caller(request), context_of(request)
    quota_of(request).charge(SIGN_INS, wallet.id)
    asked, token = parse(await body_of(request), PasswordChange), token_of(request)
    password = _long_enough(asked.password)
    code = await credentials.set_password(context, client_of(request), wallet, token, password, asked.current)
    return reply(RecoveryCode(code))


@router.get("/sessions", **described(Sessions, token="required"))
async def list_sessions(request: Request) -> Response:
    """Every token of yours that works, oldest first."""
    wallet, own = await caller(request), sessions.hashed(token_of(request))
    account = await accounts.of(context_of(request), wallet.id).read()
    items = [
        OpenSession(sessions.id_of(one.token_hash), one.created_at, one.device, one.token_hash == own)
        for one in sessions.all_open(wallet, account)
    ]
    return reply(Sessions(items))


@router.delete("/sessions/{id}", **described(None, status=204, errors=[404], token="required"))
async def end_session(request: Request, id: str) -> Response:
    """Ends a session: its token stops working, and its sockets close. The `id` may be `current`."""
    wallet, context = await caller(request, even_if_banned=True), context_of(request)
    id = sessions.id_of(sessions.hashed(token_of(request))) if id == "current" else id
    account = await accounts.of(context, wallet.id).read()
    if not any(sessions.id_of(one.token_hash) == id for one in sessions.all_open(wallet, account)):
        raise NotFound("You have no such session.")
    await sessions.end(context, wallet, lambda token_hash: sessions.id_of(token_hash) == id)
    return Response(status_code=204)


async def _by_id_token(request: Request, asked: IdTokenSignIn) -> Login:
    context, key = context_of(request), request.headers.get("idempotency-key", "")
    async with outside(request):
        login = await id_tokens.verify(provider.of(context), asked.id_token, asked.nonce)
    count = partial(quota_of(request).charge_address, REGISTRATIONS)
    with bill(request, None):
        return await links.sign_in(context, client_of(request), login, asked.name, key, count)


def client_of(request: Request) -> Client:
    address = quota_of(request).address

    async def offload(*work: Any) -> Any:
        (job := job_of(request)).suspend()
        outcome = await _PASSWORD_JOBS.run(address, *work)
        await job.reserve()
        return outcome

    device = request.headers.get("user-agent", "")
    return Client(address, device, offload, lambda: quota_of(request).charge_address(NEW_SESSIONS))


def _long_enough(password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise Malformed("invalid_request", f"A password needs at least {SHORTEST_PASSWORD} characters.")
    return password


async def _signed_in(request: Request, login: Login) -> Response:
    name = await labels.name_of(context_of(request), login.wallet.id)
    return reply(SignedIn(login.wallet.id, name, login.token, login.recovery_code or UNSET), 201)
