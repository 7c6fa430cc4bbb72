"""Signing up and in: passwords, recovery codes and sessions."""

from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from msgspec import UNSET, Meta, Struct, UnsetType

from engine.messages import Malformed
from services.features.accounts import accounts, credentials, players, sessions
from services.features.accounts.credentials import Client, Login
from services.features.accounts.player_routes import Registered, TypedName
from services.platform.commit.loading import NotFound
from services.platform.http.json_io import body_of, parse, reply
from services.platform.http.node import address_of, bill, caller, job_of, limits_of, node_of, token_of
from services.platform.http.openapi import described

SHORTEST_PASSWORD, LONGEST_PASSWORD = 8, 256

TypedSecret = Annotated[str, Meta(max_length=LONGEST_PASSWORD)]
NewPassword = Annotated[
    str, Meta(max_length=LONGEST_PASSWORD, description="At least 8 characters, and not easy to guess")
]

router = APIRouter(prefix="/v1", tags=["accounts"])


class Registration(Struct, frozen=True, forbid_unknown_fields=True):
    name: TypedName
    password: NewPassword | None = None


class SignIn(Struct, frozen=True, forbid_unknown_fields=True):
    name: TypedName
    password: TypedSecret


class Recovery(Struct, frozen=True, forbid_unknown_fields=True):
    name: TypedName
    recovery_code: TypedSecret
    password: NewPassword


class PasswordChange(Struct, frozen=True, forbid_unknown_fields=True):
    password: NewPassword
    current: TypedSecret | None = None


class SignedIn(Registered, frozen=True):
    """A player and a new token. With a new password there is a `recovery_code`. Both are shown this once."""

    recovery_code: str | UnsetType = UNSET


class RecoveryCode(Struct, frozen=True):
    """Shown this once. It replaces any earlier one."""

    recovery_code: str


class OpenSession(Struct, frozen=True):
    """`device` is the User-Agent that signed in. The token that came with the wallet has none."""

    id: str
    created_at: int
    device: str
    current: bool


class Sessions(Struct, frozen=True):
    items: Sequence[OpenSession]


@router.post("/players", **described(SignedIn, body=Registration, status=201, errors=[403, 409]))
async def register(request: Request) -> Response:
    """Choose a name, and get a wallet and a token.

    For a day, the same `Idempotency-Key` of 16 characters or more gives the same player, and another token.
    """
    limits_of(request).registrations.charge_address(address_of(request))
    asked, key = parse(await body_of(request), Registration), request.headers.get("idempotency-key", "")
    password = None if asked.password is None else _long_enough(asked.password)
    with bill(request, None):
        login = await players.sign_up(node_of(request).context, _client(request), asked.name, password, key)
    return _signed_in(login)


@router.post("/sessions", **described(SignedIn, body=SignIn, status=201, errors=[401, 403]))
async def sign_in(request: Request) -> Response:
    limits_of(request).sign_ins.charge_address(address_of(request))
    asked = parse(await body_of(request), SignIn)
    return _signed_in(
        await credentials.sign_in(node_of(request).context, _client(request), asked.name, asked.password)
    )


@router.post("/sessions/recovery", **described(SignedIn, body=Recovery, status=201, errors=[401, 403]))
async def recover_account(request: Request) -> Response:
    """Spends a recovery code on a new password, and ends every other session.

    After a lost reply, the same request with the same `Idempotency-Key` works again.
    """
    limits_of(request).sign_ins.charge_address(address_of(request))
    asked, context = parse(await body_of(request), Recovery), node_of(request).context
    password, key = _long_enough(asked.password), request.headers.get("idempotency-key", "")
    return _signed_in(
        await credentials.recover(context, _client(request), asked.name, asked.recovery_code, password, key)
    )


@router.post("/sessions/link", **described(SignedIn, status=201, token="required"))
async def link_device(request: Request) -> Response:
    """Another token, to carry to another device."""
    wallet = await caller(request)
    limits_of(request).sign_ins.charge(wallet.id, address_of(request))
    return _signed_in(await credentials.link(node_of(request).context, wallet, token_of(request)))


@router.put("/me/password", **described(RecoveryCode, body=PasswordChange, token="required"))
async def set_password(request: Request) -> Response:
    """Sets a password, or with the `current` one changes it, which ends every other session."""
    wallet, context = await caller(request), node_of(request).context
    limits_of(request).sign_ins.charge(wallet.id, address_of(request))
    asked, token = parse(await body_of(request), PasswordChange), token_of(request)
    password = _long_enough(asked.password)
    code = await credentials.set_password(context, _client(request), wallet, token, password, asked.current)
    return reply(RecoveryCode(code))


@router.get("/sessions", **described(Sessions, token="required"))
async def list_sessions(request: Request) -> Response:
    """Every token of yours that works, oldest first."""
    wallet, own = await caller(request), sessions.hashed(token_of(request))
    account = await accounts.of(node_of(request).context, wallet.id).read()
    items = [
        OpenSession(sessions.id_of(one.token_hash), one.created_at, one.device, one.token_hash == own)
        for one in sessions.all_open(wallet, account)
    ]
    return reply(Sessions(items))


@router.delete("/sessions/{id}", **described(None, status=204, errors=[404], token="required"))
async def end_session(request: Request, id: str) -> Response:
    """That token stops working, and its sockets close. The `id` may be `current`."""
    wallet, context = await caller(request), node_of(request).context
    id = sessions.id_of(sessions.hashed(token_of(request))) if id == "current" else id
    account = await accounts.of(context, wallet.id).read()
    if not any(sessions.id_of(one.token_hash) == id for one in sessions.all_open(wallet, account)):
        raise NotFound("You have no such session.")
    await sessions.end(context, wallet, lambda token_hash: sessions.id_of(token_hash) == id)
    return Response(status_code=204)


def _client(request: Request) -> Client:
    address = address_of(request)

    async def offload(*work: Any) -> Any:
        job_of(request).step_aside()
        return await node_of(request).password_jobs.run(address, *work)

    return Client(address, request.headers.get("user-agent", ""), offload)


def _long_enough(password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise Malformed("invalid_request", f"A password needs at least {SHORTEST_PASSWORD} characters.")
    return password


def _signed_in(login: Login) -> Response:
    return reply(SignedIn(login.wallet.id, login.wallet.name, login.token, login.recovery_code or UNSET), 201)
