"""Messages that players have reported to the operator."""

from msgspec import Struct
from msgspec.structs import replace

from engine.messages import Refusal
from events.redis.keys import Key
from events.store.documents import Document
from services.features.chat import chat, chat_log
from services.features.chat.chat import Message
from services.platform.context import Context

MOST_REPORTS = 200
REPORTS_FROM_ONE_PLAYER = 10


class Report(Struct, frozen=True):
    """A message that a player has shown to the operator. It is kept even if the message is deleted."""

    table: str
    by: str
    message: Message


def pending(context: Context) -> Document[tuple[Report, ...]]:
    """The reports that the operator has yet to dismiss, oldest first."""
    return Document(context.database, Key.named("reports:chat"), tuple[Report, ...], (), chat_log.LASTS_MS)


async def read(context: Context) -> list[Report]:
    found = await pending(context).read()
    messages = await chat.named(context, [one.message for one in found])
    return [replace(one, message=message) for one, message in zip(found, messages, strict=True)]


async def report(context: Context, table_id: str, by: str, id: str) -> None:
    _, message = await chat.find(context, table_id, id)

    def change(earlier: tuple[Report, ...]) -> tuple[Report, ...]:
        if any(one.message.id == id for one in earlier):
            return earlier
        if sum(one.by == by for one in earlier) >= REPORTS_FROM_ONE_PLAYER:
            raise Refusal("too_many_reports", "The operator has yet to read your earlier reports.")
        fresh = (one for one in earlier if one.message.at > message.at - 2 * chat_log.LASTS_MS)
        return (*fresh, Report(table_id, by, replace(message, name="")))[-MOST_REPORTS:]

    await pending(context).update(change)


async def dismiss(context: Context, id: str) -> None:
    await pending(context).update(lambda earlier: tuple(one for one in earlier if one.message.id != id))
