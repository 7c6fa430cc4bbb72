"""Players' reports about other players, which wait for the operator or a moderator."""

from collections import Counter
from collections.abc import Sequence
from hashlib import sha256

from msgspec import Struct
from msgspec.structs import replace

from engine.messages import Malformed, Refusal
from events.redis.keys import Key
from events.store.documents import Document
from services.features.accounts import directory, labels
from services.features.chat import chat, chat_log
from services.features.chat.chat import Message
from services.platform.context import Context

MOST_REPORTS = 200
REPORTS_FROM_ONE_PLAYER = 10


class Report(Struct, frozen=True):
    """What the player `by` has reported about `player`. Never treat `text` as markup.

    `text` is the reporter's own words, and may be empty. If the report is about a message, `message` is a
    copy that outlasts it, and `table` is where it was said. Otherwise both are null. Once `player` is
    erased, a report has none of these three.
    """

    id: str
    at: int
    by: str
    by_name: str
    player: str
    name: str
    text: str
    table: str | None
    message: Message | None


class StoredReport(Struct, frozen=True):
    """A report, as it is stored. One from an earlier release has only the first three fields."""

    table: str | None
    by: str
    message: Message | None
    player: str = ""
    text: str = ""
    at: int = 0

    @property
    def about(self) -> str:
        return self.message.player if self.message else self.player

    @property
    def made_at(self) -> int:
        return self.at or (self.message.at if self.message else 0)

    @property
    def id(self) -> str:
        """The same for a repeat of a report, so that it is kept once."""
        subject = self.message.id if self.message else self.player
        return sha256(f"{self.by}:{subject}:{self.text}".encode()).hexdigest()[:16]


def pending(context: Context) -> Document[tuple[StoredReport, ...]]:
    """The reports that nobody has dismissed yet, oldest first."""
    return Document(
        context.database, Key.named("reports:chat"), tuple[StoredReport, ...], (), chat_log.LASTS_MS
    )


async def read(context: Context) -> list[Report]:
    found = await pending(context).read()
    name = (await labels.with_operator(context, (id for one in found for id in (one.by, one.about)))).name

    def shown(one: StoredReport) -> Report:
        message = one.message and replace(one.message, name=name(one.about))
        parties = one.by, name(one.by), one.about, name(one.about)
        return Report(one.id, one.made_at, *parties, one.text, one.table, message)

    return list(map(shown, found))


async def report_message(
    context: Context, by: str, table_id: str, id: str, text: str = "", writer: str | None = None
) -> None:
    """Reports a message. With `writer`, it refuses a message that somebody else wrote."""
    _, message = await chat.find(context, table_id, id)
    if writer not in (None, message.player):
        raise Malformed("invalid_request", "Somebody else wrote that message.")
    await _add(
        context, StoredReport(table_id, by, replace(message, name=""), text=text, at=await context.now())
    )


async def report_player(context: Context, by: str, player: str, text: str) -> None:
    await _add(context, StoredReport(None, by, None, player, text, await context.now()))


async def _add(context: Context, report: StoredReport) -> None:
    if await directory.read(context.database, report.about) == directory.ERASED:
        raise Refusal("player_erased", "That account has been erased, so it can't be reported.")

    def change(earlier: tuple[StoredReport, ...]) -> tuple[StoredReport, ...]:
        fresh = [one for one in earlier if one.made_at > report.at - 2 * chat_log.LASTS_MS]
        own = [one for one in fresh if one.by == report.by]
        if any(one.id == report.id for one in own):
            return earlier
        if len(own) >= REPORTS_FROM_ONE_PLAYER:
            raise Refusal("too_many_reports", "The moderators have yet to read your earlier reports.")
        if len(fresh) >= MOST_REPORTS:  # so that a flood of reports pushes out its own first
            counts = Counter(one.by for one in fresh)
            fresh.remove(max(fresh, key=lambda one: counts[one.by]))
        return (*fresh, report)

    await pending(context).update(change)


async def find(context: Context, id: str) -> list[StoredReport]:
    """The report with this id, or all the reports of the message with this id."""
    return [one for one in await pending(context).read() if id in (one.id, one.message and one.message.id)]


async def dismiss(context: Context, found: Sequence[StoredReport]) -> None:
    await pending(context).update(lambda earlier: tuple(one for one in earlier if one not in found))


async def forget_player(context: Context, player: str) -> None:
    """Removes the reports that a player made. Those about them still wait, but lose all their words."""

    def wordless(one: StoredReport) -> StoredReport:
        return StoredReport(None, one.by, None, player, at=one.made_at)

    def change(earlier: tuple[StoredReport, ...]) -> tuple[StoredReport, ...]:
        kept = (wordless(one) if one.about == player else one for one in earlier if one.by != player)
        return tuple({one.id: one for one in kept}.values())

    await pending(context).update(change)
