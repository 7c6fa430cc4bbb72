"""What goes into a decider (commands) and what comes out (events, or a refusal)."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated, Any, ClassVar, Generic, Literal, TypeVar

from msgspec import Meta, Struct, to_builtins

State = TypeVar("State")

MAX_ISK = 10**12
MAX_INTEGER = 2**53 - 1  # the largest that every JSON reader holds exactly

Isk = Annotated[int, Meta(ge=0, le=MAX_ISK)]
PositiveIsk = Annotated[int, Meta(ge=1, le=MAX_ISK)]
CommandId = Annotated[str, Meta(min_length=1, max_length=64)]

SERVICE = "service"
"""The actor of commands that no person sent: time-outs, payouts, deals and transfers."""

OPERATOR = "operator"
"""The actor of commands sent with the operator's token."""


def _wire_name(class_name: str) -> str:
    return re.sub(r"(?<=.)([A-Z])", r"_\1", class_name.rpartition(".")[2]).lower()


class Command(
    Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True, tag=_wire_name
):
    """A request to act. Its `type` on the wire is the class name in snake case."""

    TYPE: ClassVar[str]

    id: CommandId | None = None
    turn: Annotated[int, Meta(ge=0, le=MAX_INTEGER)] | None = None

    def __init_subclass__(cls) -> None:
        cls.TYPE = _wire_name(cls.__name__)

    def arguments(self) -> dict[str, Any]:
        return {
            name: value for name, value in to_builtins(self).items() if name not in ("type", "id", "turn")
        }


class Fact(Struct, frozen=True, gc=False, forbid_unknown_fields=True, omit_defaults=True):
    """A value that is written to the log.

    A field at its default is left out, so a field added later with a default changes no earlier record.
    """


class Event(Fact, frozen=True):
    """Something that happened. Its record's `type` is the class name in snake case.

    Every field is public but one named `secret`, which is None for a reader who may not know it.
    """

    TYPE: ClassVar[str]

    def __init_subclass__(cls) -> None:
        cls.TYPE = _wire_name(cls.__name__)


class Private(Event, frozen=True):
    """An event whose `secret` is for the player dealt in at `seat`. Any other secret is for nobody."""

    seat: int


class Stake(Fact, frozen=True):
    """The bot that an `add_bot` seats, and the ISK that it brings. The host's command names neither."""

    player: str
    """The bot's id."""
    amount: PositiveIsk
    capped: bool = False
    """True if the table's stakes were above the operator's limit for bots when the bot's ISK arrived."""


class Funds(Fact, frozen=True):
    """The transfer that pays for a buy-in. Its `name` is empty, unless an earlier release wrote it."""

    transfer: str
    name: str
    bot: Stake | None = None
    """Only for `add_bot`."""
    automated: bool = False
    """Whether the wallet's owner has declared it a bot."""


class Commanded(Event, frozen=True):
    """A commit's first event: who caused it, when, and by which command. The secret is the whole command."""

    by: str
    """A player's id, `service` or `operator`. An `add_bot` is by the host."""
    command: str
    """The command's type."""
    at: int
    """The time with which it was decided, which is the `at` of every record in its commit."""
    args: dict[str, Any] = {}
    """The arguments of a table's command, without `id` and `turn`. A move's are only in the secret."""
    funds: Funds | None = None
    """Only for a buy-in: `sit`, `top_up` or `add_bot`."""
    aside: bool = False
    """Whether the command counts toward the limit on commands other than moves between two deals."""
    secret: dict[str, Any] | None = None
    """The command with its `type`, and `id` and `turn` if given. Absent for the service, and in a wallet."""


class Order(Struct, frozen=True):
    """A command and who gave it."""

    by: str
    command: Command
    funds: Funds | None = None


class Decision(Struct, Generic[State], frozen=True):
    """The events of one commit, and the state that folding them gives."""

    events: list[Event]
    state: State
    befores: Sequence[State] = ()
    """The state before each event. Only a table's decider fills it in."""


class Refusal(Exception):
    """Why a command is refused: a stable code and a sentence. Rules raise it, and `decide` returns it."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return self.detail


class Malformed(Refusal):
    """A refusal of a command that is invalid whatever the state is."""


class Forbidden(Refusal):
    """A refusal because the sender lacks permission."""


class GameFault(Refusal):
    """A refusal caused by a bug in a game's code, such as charging a negative amount of ISK."""

    def __init__(self, action: str) -> None:
        super().__init__("game_fault", f"This game has a fault: {action}.")


class UnknownVersion(Exception):
    """The log was written under rules or a format that this code doesn't have."""

    advice = "upgrade it"
    """What to tell the operator to do, so that the log can be read."""


class Lane(StrEnum):
    """The kinds of work that a worker does. Each has its own schedule, so none can delay another."""

    CLOCK = "clock"
    CHORE = "chore"
    TRANSFER = "transfer"
    BOT = "bot"


class Due(Struct, frozen=True):
    """Work that falls due at the time `at`. `command` is None if the worker must work out what to send."""

    lane: Lane
    at: int
    command: Command | None = None


TRANSFER_GRACE_MS = 1000
"""The request that starts a transfer normally finishes it; a worker steps in after this long."""

Level = Literal["random", "strong"]
Status = Literal["waiting", "playing", "settling", "paused", "closed"]
