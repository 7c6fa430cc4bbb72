"""The client without `async`. It runs on a thread of its own, so sockets stay alive while you think."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial, wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from anyio.from_thread import BlockingPortal, start_blocking_portal

from croupier_client.client import AsyncClient
from croupier_client.table import AsyncTable, Listener
from croupier_client.types import View

Parameters = ParamSpec("Parameters")
Value = TypeVar("Value")


class _Blocking:
    _portal: BlockingPortal
    _inner: Any


def _blocking(
    method: Callable[Concatenate[Any, Parameters], Awaitable[Value]],
) -> Callable[Concatenate[_Blocking, Parameters], Value]:
    @wraps(method)
    def call(wrapper: _Blocking, /, *args: Parameters.args, **kwargs: Parameters.kwargs) -> Value:
        return wrapper._portal.call(partial(method, wrapper._inner, *args, **kwargs))

    return call


def _iterating(
    method: Callable[Concatenate[Any, Parameters], AsyncIterator[Value]],
) -> Callable[Concatenate[_Blocking, Parameters], Iterator[Value]]:
    @wraps(method)
    def call(wrapper: _Blocking, /, *args: Parameters.args, **kwargs: Parameters.kwargs) -> Iterator[Value]:
        items = method(wrapper._inner, *args, **kwargs)

        async def take() -> list[Value]:
            async for item in items:
                return [item]
            return []

        while taken := wrapper._portal.call(take):
            yield taken[0]

    return call


class Table(_Blocking):
    """The blocking form of `AsyncTable`."""

    def __init__(self, portal: BlockingPortal, inner: AsyncTable) -> None:
        self._portal, self._inner, self.id = portal, inner, inner.id
        self._table = inner

    @property
    def view(self) -> View:
        return self._table.view

    @property
    def receipts(self) -> list[str]:
        return self._table.receipts

    send = _blocking(AsyncTable.send)
    sit = _blocking(AsyncTable.sit)
    play = _blocking(AsyncTable.play)
    leave = _blocking(AsyncTable.leave)
    wait_for = _blocking(AsyncTable.wait_for)
    turns = _iterating(AsyncTable.turns)


class Client(_Blocking):
    """The blocking form of `AsyncClient`. Use it in `with`, or call `close`."""

    def __init__(
        self,
        url: str | Sequence[str] | None = None,
        token: str | None = None,
        *,
        folder: str | Path | None = None,
        timeout_s: float = 15,
        patience_s: float | None = 60,
    ) -> None:
        self._inner = self._client = AsyncClient(
            url, token, folder=folder, timeout_s=timeout_s, patience_s=patience_s
        )
        self._open = ExitStack()
        self._portal = self._open.enter_context(start_blocking_portal())
        self._open.callback(
            self._portal.call, self._portal.stop, True
        )  # cancels any call that is still waiting
        self._open.callback(self._portal.call, self._client.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._open.close()

    @property
    def token(self) -> str | None:
        return self._client.token

    @property
    def retries(self) -> int:
        return self._client.retries

    @contextmanager
    def table(
        self,
        id: str,
        listener: Listener | None = None,
        *,
        story: bool = False,
        chat: bool = False,
        presence: bool = False,
    ) -> Iterator[Table]:
        """A table to play or watch at, in a `with` block. `listener` is called on the client's thread."""
        opening = self._client.table(id, listener, story=story, chat=chat, presence=presence)
        with self._portal.wrap_async_context_manager(opening) as table:
            yield Table(self._portal, table)

    request = _blocking(AsyncClient.request)
    register = _blocking(AsyncClient.register)
    sign_in = _blocking(AsyncClient.sign_in)
    sign_in_with = _blocking(AsyncClient.sign_in_with)
    link_login = _blocking(AsyncClient.link_login)
    recover = _blocking(AsyncClient.recover)
    reset_password = _blocking(AsyncClient.reset_password)
    link_device = _blocking(AsyncClient.link_device)
    export_personal_data = _blocking(AsyncClient.export_personal_data)
    erase_account = _blocking(AsyncClient.erase_account)
    set_password = _blocking(AsyncClient.set_password)
    sessions = _blocking(AsyncClient.sessions)
    end_session = _blocking(AsyncClient.end_session)
    me = _blocking(AsyncClient.me)
    rename = _blocking(AsyncClient.rename)
    declare_bot = _blocking(AsyncClient.declare_bot)
    claim_grant = _blocking(AsyncClient.claim_grant)
    statement = _iterating(AsyncClient.statement)
    wallet_records = _blocking(AsyncClient.wallet_records)
    notices = _iterating(AsyncClient.notices)
    mark_read = _blocking(AsyncClient.mark_read)
    feed = _iterating(AsyncClient.feed)
    club = _blocking(AsyncClient.club)
    invite_newcomer = _blocking(AsyncClient.invite_newcomer)
    find_player = _blocking(AsyncClient.find_player)
    players = _iterating(AsyncClient.players)
    profile = _blocking(AsyncClient.profile)
    history = _iterating(AsyncClient.history)
    games = _blocking(AsyncClient.games)
    judge = _blocking(AsyncClient.judge)
    read_deck = _blocking(AsyncClient.read_deck)
    create_table = _blocking(AsyncClient.create_table)
    lobby = _iterating(AsyncClient.lobby)
    my_tables = _iterating(AsyncClient.my_tables)
    view = _blocking(AsyncClient.view)
    send = _blocking(AsyncClient.send)
    records = _iterating(AsyncClient.records)
    story = _blocking(AsyncClient.story)
    results = _iterating(AsyncClient.results)
    export = _blocking(AsyncClient.export)
    verification = _blocking(AsyncClient.verification)
    bot_levels = _blocking(AsyncClient.bot_levels)
    receipt = _blocking(AsyncClient.receipt)
    say = _blocking(AsyncClient.say)
    chat = _blocking(AsyncClient.chat)
    delete_message = _blocking(AsyncClient.delete_message)
    report = _blocking(AsyncClient.report)
    report_player = _blocking(AsyncClient.report_player)
    silence = _blocking(AsyncClient.silence)
    mute = _blocking(AsyncClient.mute)
    challenge = _blocking(AsyncClient.challenge)
    challenges = _blocking(AsyncClient.challenges)
    read_challenge = _blocking(AsyncClient.read_challenge)
    accept = _blocking(AsyncClient.accept)
    decline = _blocking(AsyncClient.decline)
    leaderboard = _iterating(AsyncClient.leaderboard)
    ratings = _blocking(AsyncClient.ratings)
    quick_pair = _blocking(AsyncClient.quick_pair)
    stop_seeking = _blocking(AsyncClient.stop_seeking)
    create_tournament = _blocking(AsyncClient.create_tournament)
    tournaments = _iterating(AsyncClient.tournaments)
    my_tournaments = _blocking(AsyncClient.my_tournaments)
    tournament = _blocking(AsyncClient.tournament)
    tournament_round = _blocking(AsyncClient.tournament_round)
    send_to_tournament = _blocking(AsyncClient.send_to_tournament)
    export_tournament = _blocking(AsyncClient.export_tournament)
    journal = _iterating(AsyncClient.journal)
    check_journal = _blocking(AsyncClient.check_journal)
    proof = _blocking(AsyncClient.proof)
