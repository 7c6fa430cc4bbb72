"""Where invitations are stored, and how many a member may make. Only the hash of a code is kept.

Each shard has a hash `invitations`, whose fields are books. All of a member's invitations are in the book
that has the member's id, so that one atomic step counts their newcomers. Each of the operator's invitations
has a book of its own. A code and an invitation's id both begin with the id of their book.
"""

import hmac
import re
from collections.abc import Callable
from secrets import token_hex

from msgspec import Struct, json
from msgspec.structs import replace

from engine.messages import OPERATOR, Refusal
from engine.table.settings import DAY_MS
from events.redis.keys import Shard
from events.store.documents import Document
from events.store.omissions import Omissions
from services.features.accounts import sessions
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context
from services.platform.errors import NotFound

LASTS_MS = 7 * DAY_MS
MOST_USES = 1000
MOST_NEWCOMERS, NEWCOMERS_WITHIN_MS = 10, 30 * DAY_MS
"""How many players all of one member's invitations may admit, and in what time."""
MOST_UNUSED = 20
"""How many invitations that nobody has used a member may have. One more replaces the oldest."""

_FAMILY = "invitations"
_BOOK_ID_LENGTH = 16
_CODE_LENGTH = 48
_CODE = re.compile(f"[0-9a-f]{{{_CODE_LENGTH}}}")


class Use(Struct, frozen=True, array_like=True):
    player: str
    at: int


class Invitation(Struct, frozen=True, omit_defaults=True):
    """`by` is `operator`, or the id of the member who made it for a `table`."""

    id: str
    code_hash: str
    by: str
    uses: int
    created_at: int
    expires_at: int
    table: str | None = None
    revoked: bool = False
    used: tuple[Use, ...] = ()


Book = tuple[Invitation, ...]


def book_of(context: Context, id_or_code: str) -> Document[Book]:
    id = id_or_code[:_BOOK_ID_LENGTH]
    return Document(context.database, WALLETS.stream(id).shard.key(_FAMILY), Book, (), field=id)


def new_code(by: str, token: str, key: str | None) -> str:
    """A code that nobody can guess. The same token and idempotency `key` give the same code again."""
    digits = hmac.new(token.encode(), f"invitation:{key}".encode(), "sha256").hexdigest() if key else ""
    return (("" if by == OPERATOR else by) + (digits or token_hex(32)))[:_CODE_LENGTH]


async def make(
    context: Context, code: str, by: str, uses: int, expires_at: int | None = None, table: str | None = None
) -> Invitation:
    """Stores an invitation, unless an earlier attempt with the same code has."""
    now, code_hash = await context.now(), sessions.hashed(code)
    id = code[:_BOOK_ID_LENGTH] + sessions.id_of(code_hash)
    new = Invitation(id, code_hash, by, uses, now, expires_at or now + LASTS_MS, table)
    earlier: Invitation | None = None

    def add(book: Book) -> Book:
        nonlocal earlier
        if earlier := next((one for one in book if one.id == id), None):
            return book
        if by != OPERATOR and not has_room(book, now):
            raise Refusal(
                "too_many_invited",
                f"You can bring in {MOST_NEWCOMERS} newcomers in {NEWCOMERS_WITHIN_MS // DAY_MS} days."
                " Ask the operator to invite any more.",
            )
        book = (*(one for one in book if one.expires_at > now - NEWCOMERS_WITHIN_MS), new)
        surplus = [one for one in book if not one.used][:-MOST_UNUSED]
        return tuple(one for one in book if one not in surplus)

    await book_of(context, id).update(add)
    if earlier and (
        earlier.uses != uses or earlier.table != table or expires_at not in (None, earlier.expires_at)
    ):
        raise Refusal("id_reused", "You have already used that key for another invitation.")
    return earlier or new


def has_room(book: Book, now: int) -> bool:
    """Whether the member who has this book may bring in another newcomer."""
    return sum(use.at > now - NEWCOMERS_WITHIN_MS for one in book for use in one.used) < MOST_NEWCOMERS


async def find(context: Context, code: str) -> tuple[Invitation, Book] | None:
    """The invitation that has this code, and the book that it is in."""
    book = await book_of(context, code).read() if _CODE.fullmatch(code) else ()
    code_hash = sessions.hashed(code)
    return next(((one, book) for one in book if hmac.compare_digest(one.code_hash, code_hash)), None)


async def change(context: Context, id: str, changed: Callable[[Invitation, Book], Invitation]) -> Invitation:
    """Atomically changes one invitation of a book, and returns it as it was before."""
    before: list[Invitation] = []

    def change_book(book: Book) -> Book:
        before[:] = [one for one in book if one.id == id]
        if not before:
            raise NotFound("There is no such invitation.")
        return tuple(changed(one, book) if one.id == id else one for one in book)

    await book_of(context, id).update(change_book)
    return before[0]


async def revoke(context: Context, id: str) -> Invitation:
    """Stops an invitation for good. Returns it as it was before."""
    return await change(context, id, lambda one, _: replace(one, revoked=True))


async def all_books(context: Context, omissions: Omissions) -> list[Book]:
    async def in_shard(shard: Shard) -> dict[bytes, bytes]:
        pages = context.database.scan_key(shard, "HSCAN", shard.key(_FAMILY).text)
        return {id: stored async for page in pages for id, stored in page.items()}

    found = await omissions.from_each(in_shard)
    return [json.decode(stored, type=Book) for books in found.values() for stored in books.values()]
