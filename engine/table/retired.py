"""Commands that the API no longer takes, but that stored logs and wallets' outboxes may hold.

Both set a seat's entropy openly, which let whoever came last choose the deal.
"""

from engine.messages import Command, Malformed
from engine.table import commands as c

ADVICE = (
    "Entropy can't be set openly, since whoever came last could choose the deal."
    " Send its SHA-256 with `commit_entropy`, or as the `commitment` of `sit`, and later `reveal_entropy`."
)


class Sit(c.Sit, frozen=True):
    """Take a seat, moving `buy_in` from your wallet to your stack."""

    entropy: c.Entropy | None = None
    """Only under versions 1 and 2 of the table's rules. It is set as by `set_entropy`."""


class SetEntropy(Command, frozen=True):
    """Add entropy openly to the shuffles to come. Only under versions 1 and 2 of the table's rules."""

    entropy: c.Entropy


StoredBuyIn = Sit | c.TopUp | c.AddBot

LOGGED = (*(Sit if command is c.Sit else command for command in c.ALL), SetEntropy)
"""Every command of a table that a log can hold."""


def sets_entropy(command: Command) -> bool:
    return isinstance(command, Sit | SetEntropy) and command.entropy is not None


def refusal(command_type: str) -> Malformed:
    return Malformed("unknown_command" if command_type == SetEntropy.TYPE else "invalid_request", ADVICE)
