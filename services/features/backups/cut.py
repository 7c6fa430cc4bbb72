"""Extends a backup to a consistent cut: if it holds a commit, it holds every commit that caused that one.

A backup first notes where each stream ends, but can't do so for all at one instant. So it may hold a table's
receipt of ISK without the wallet's sending of it. Only commits from the `Window` in which ends were noted can
lack a cause. This reads those, and moves each stream's end forward until it includes their causes. That
always finishes, since a cause is older than its effect.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from engine.messages import UnknownVersion
from events.log.record import Head
from events.redis.database import Damaged
from events.redis.keys import Shard, Stream
from events.store.reader import StreamReader
from services.features.backups import causes
from services.features.backups.causes import Need
from services.platform.commit import loading
from services.platform.commit.registry import type_of

UNREADABLE = (Damaged, UnknownVersion, ValueError, TypeError, LookupError)
"""What reading a damaged stream can raise, or one whose game isn't installed."""

_MARGIN_MS = 5000  # a commit's time is within 2 s of its append, and a shard's time may step back by 1 s


class Window(NamedTuple):
    """Each shard's time before the streams' ends were noted, and after."""

    began: Mapping[Shard, int]
    ended: Mapping[Shard, int]

    def is_before(self, stream: Stream, at: int) -> bool:
        """Whether a commit with this time was surely appended before the window."""
        return at < self.began[stream.shard] - _MARGIN_MS

    def is_after(self, stream: Stream, at: int) -> bool:
        return at > self.ended[stream.shard] + _MARGIN_MS


class _CommitFacts(NamedTuple):
    """A commit's last record, and the facts that the commit offers to other streams and needs from them."""

    head: Head
    offers: tuple[str, ...]
    needs: tuple[Need, ...]

    def meets(self, fact: str | int) -> bool:
        return self.head.seq >= fact if isinstance(fact, int) else fact in self.offers


async def extensions(
    reader: StreamReader,
    window: Window,
    recent: Iterable[Stream],
    noted: Callable[[Stream], Head],
    failures: dict[str, str],
) -> dict[Stream, Head]:
    """Returns the new end of each stream that must go past its `noted` end.

    `recent` are the streams whose noted end may lie in the window. Unreadable ones are added to `failures`.
    """
    ends: dict[Stream, Head] = {}
    beyond: dict[Stream, list[_CommitFacts]] = {}
    needs: list[Need] = []

    async def steps_beyond_the_cut(stream: Stream) -> list[_CommitFacts]:
        if stream not in beyond:
            try:
                steps = await _steps(reader, window, stream, end := noted(stream))
            except UNREADABLE as error:
                steps, failures[stream.name] = [], str(error)
            needs.extend(need for step in steps if step.head.seq <= end.seq for need in step.needs)
            beyond[stream] = [step for step in steps if step.head.seq > end.seq]
        return beyond[stream]

    for stream in recent:
        await steps_beyond_the_cut(stream)
    while needs:
        if (need := needs.pop()).stream in failures:
            continue
        steps = await steps_beyond_the_cut(stream := Stream.named(need.stream))
        if isinstance(need.fact, int) and need.fact <= ends.get(stream, noted(stream)).seq:
            continue
        # If no commit beyond the cut offers the fact, the backup includes it already.
        if count := next((place + 1 for place, step in enumerate(steps) if step.meets(need.fact)), 0):
            needs.extend(need for step in steps[:count] for need in step.needs)
            ends[stream], beyond[stream] = steps[count - 1].head, steps[count:]
    return ends


async def _steps(reader: StreamReader, window: Window, stream: Stream, end: Head) -> list[_CommitFacts]:
    """The stream's commits that may have been appended during the window."""
    first = end.seq + 1
    async for commit in reader.backwards(stream, end.seq):
        if window.is_before(stream, commit[0].public.at):
            break
        first = commit[0].public.seq
    stream_type, steps = type_of(stream), list[_CommitFacts]()
    state: Any = None
    async for commit in reader.forwards(stream, first):
        if commit[0].public.seq > end.seq and window.is_after(stream, commit[0].public.at):
            break
        if not steps and first > 1:
            state = (await loading.load(reader, stream_type, stream, first - 1)).state
        after = stream_type.follow(state, commit)
        seen = state, after.events, after.state
        steps.append(
            _CommitFacts(commit[-1].public.head, tuple(causes.offers(*seen)), tuple(causes.needs(*seen)))
        )
        state = after.state
    return steps
