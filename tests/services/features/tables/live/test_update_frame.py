"""What a socket gets when it asks for the story, patches or receipts."""

import asyncio
import json
from collections import Counter, defaultdict
from contextlib import suppress
from itertools import accumulate, pairwise
from random import Random
from unittest.mock import AsyncMock, Mock, patch

import jsonpatch
import pytest
from hypothesis import HealthCheck, given, settings
from jsonpointer import resolve_pointer
from msgspec.json import encode
from msgspec.structs import replace

from engine.table import decide
from engine.table.hosting import registry
from engine.table.labels import NO_LABELS
from engine.testing.conformance.sessions import plans, played
from events.log.receipt import read, read_keys
from events.log.record import NO_SECRET, Head
from services.features.accounts import labels
from services.features.tables import story
from services.features.tables.live.cached_views import Views
from services.features.tables.live.subscriber import BACKLOG_PAGE
from services.features.tables.live.update_frame import UpdateFrame, Wants
from services.features.tables.views import view_at
from services.platform.commit.cache import Advance
from services.platform.commit.stream_type import StateAt
from services.platform.commit.tables import TABLES
from tests.client import Refused, seated
from tests.end_to_end.play import GAME, finish
from tests.services.audit.exports import Stream

LEAN = Wants(records=False, story=True, patches=True)


def plain(value):
    return json.loads(encode(value))


def told(stored, viewer):
    with patch.object(labels, "of", AsyncMock(return_value=NO_LABELS)):
        context = Mock(**{"tables.read_cached": AsyncMock(return_value=TABLES.fold(None, stored[:1]))})
        return plain(asyncio.run(story.of_page(context, "t1", stored, story.as_it_happened(viewer))))


def without_details(lines):
    return [line for line in lines if line["kind"] not in ("detail", "fairness")]


def pushes(stream, viewers, random, kinds):
    """Each viewer's frames, with the full view that each stands for. Some updates cover several commits."""
    ends = list(accumulate(len(commit.events) for commit in stream.commits))
    states = [
        StateAt(one.after, stream.stored[end - 1].public.head)
        for one, end in zip(stream.commits, ends, strict=True)
    ]
    announced, advances = Views(states[0], 0, NO_LABELS), []
    for viewer in viewers:
        yield viewer, {"view": plain(view_at(states[0], viewer, 0, NO_LABELS)), "story": []}, states[0]
    for number, (before, after) in enumerate(pairwise(states), 1):
        records, commit = stream.stored[before.head.seq : after.head.seq], stream.commits[number]
        is_ours = random.random() < 0.5  # or another process's
        decision = (
            decide(before.state, commit.order, commit.inputs)
            if is_ours
            else TABLES.follow(before.state, records)
        )
        advances.append(Advance.by(decision, before.head, records))
        if number % 3 and after is not states[-1] and random.random() < 0.3:
            continue  # commits that come together
        now = after.state.at + 100 * random.randrange(2)
        update = UpdateFrame(announced, advances, now, None, NO_LABELS)
        kinds[update._is_ordinary] += 1
        for viewer in viewers:
            frame = json.loads(update.encoded_for(viewer, LEAN))
            brief = json.loads(update.encoded_for(viewer, LEAN._replace(details=False)))
            assert brief == frame | {"story": without_details(frame["story"])}
            yield viewer, frame, after
        announced, advances = update.after if random.random() < 0.8 else Views(after, 0, NO_LABELS), []


@pytest.mark.parametrize("game", registry.games(), ids=lambda game: game.id)
def test_patches_rebuild_each_view_and_the_story_is_the_routes_and_neither_has_a_secret(game):
    @settings(max_examples=10, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
    @given(plans(game))
    def holds(plan):
        stream = Stream(played(game, plan))
        viewers = {seat.player for commit in stream.commits for seat in commit.after.seats.values()}
        views, heard = {}, defaultdict(list)
        everyone = [None, "a stranger", *sorted(viewers)]
        for viewer, frame, after in pushes(stream, everyone, Random(plan.seed), kinds):
            view = views[viewer] = frame.get("view") or jsonpatch.apply_patch(views[viewer], frame["patch"])
            assert view == plain(view_at(after, viewer, view["now"], NO_LABELS))
            assert "view" in frame or any(step["path"] == "/now" for step in frame["patch"])
            for step in frame.get("patch", ()):  # so a patch holds nothing but parts of that view
                if step["path"].endswith("/-"):
                    assert step["value"] in resolve_pointer(view, step["path"].removesuffix("/-"))
                elif step["op"] != "remove":
                    assert step["value"] == resolve_pointer(view, step["path"])
            heard[viewer] += frame["story"]
        for viewer, lines in heard.items():
            own = [one if one.owner == viewer else replace(one, secret=NO_SECRET) for one in stream.stored]
            for records in stream.stored, own:
                opening = len(stream.commits[0].events)
                assert lines == [line for line in told(records, viewer) if line["seq"] > opening]

    kinds = Counter()
    holds()
    assert min(kinds[True], kinds[False]) > 10, "both ordinary play and other updates must be tried"


def test_a_socket_gets_what_it_asks_for_from_any_node_and_the_others_get_what_they_did(ann, bob, other_node):
    table = seated(GAME, ann, bob)
    asked = {"story": True, "patches": True, "records": False, "receipts": True}
    with ann.via(other_node).live(table, after=0, **asked) as lean, ann.live(table) as usual:
        finish(table, ann, bob)
        view = ann.wait_for(table, status="waiting")
        for socket in lean, usual:
            assert socket.reach(view["seq"]) | {"now": 0} == view | {"now": 0}
    first, *later = (frame for frame in lean.frames if frame["type"] == "update")
    assert first.keys() == {"type", "story", "view", "more"}
    assert {key for frame in later for key in frame} == {"type", "story", "patch", "receipts", "more"}
    assert {key for frame in usual.frames for key in frame} == {"type", "records", "view", "more"}
    lines = [line for frame in (first, *later) for line in frame["story"]]
    assert lines == ann.get(f"/v1/tables/{table}/story")["items"]

    [[receipt]] = (frame["receipts"] for frame in later if "receipts" in frame)
    [settled] = ann.records(table, "game_settled")
    keys = read_keys(ann.call("GET", "/.well-known/jwks.json").content)
    assert read(receipt, table, keys) == Head(settled["seq"], settled["hash"])


@pytest.mark.parametrize("patches", [False, True])
def test_only_the_player_who_is_barred_is_told_so(anyone, ann, bob, patches):
    table = seated(GAME, ann, seats=3)
    with bob.live(table, patches=patches) as his, anyone.live(table, patches=patches) as theirs:
        for command, is_barred in ("bar", True), ("sit_out", True), ("invite", False):
            seq = ann.send(table, command, **({} if command == "sit_out" else {"player": bob.id}))["seq"]
            assert (his.reach(seq)["barred"], theirs.reach(seq)["barred"]) == (is_barred, False)


def test_each_page_of_a_backlog_has_its_story(anyone, ann, bob):
    table = seated("vswp", ann, bob, pause_ms=0)
    view = ann.view(table)
    while view["seq"] <= BACKLOG_PAGE + 1:
        with suppress(Refused):  # the next hand is yet to be dealt
            [ann, bob][(view["to_act"] or [0])[0]].send(table, "check")
        view = ann.view(table)
    with anyone.live(table, after=1, story=True) as late:
        late.reach(view["seq"])
    assert late.frames[0]["more"]
    lines = [line for frame in late.frames for line in frame["story"]]
    assert lines == anyone.get(f"/v1/tables/{table}/story", after=1, limit=late.view["seq"] - 1)["items"]


def test_a_backlog_leaves_out_the_details_if_asked(ann, bob):
    table = seated(GAME, ann, bob)
    whole = ann.get(f"/v1/tables/{table}/story")["items"]
    with ann.live(table, after=0, story=True, details=False) as late:
        assert [] != late.frames[0]["story"] == without_details(whole) != whole


def test_a_backlog_has_its_receipts_and_is_skipped_by_whoever_wants_nothing_of_it(ann, bob):
    table = seated(GAME, ann, bob)
    finish(table, ann, bob)
    view = ann.wait_for(table, status="waiting")
    [settled] = ann.records(table, "game_settled")
    with ann.live(table, after=0, records=False, receipts=True) as late:
        assert late.frames[0]["receipts"] == [
            ann.get(f"/v1/tables/{table}/receipt", seq=settled["seq"])["receipt"]
        ]
    with ann.live(table, after=0, records=False) as late:
        assert (late.frames[0].keys(), late.view["seq"]) == ({"type", "view", "more"}, view["seq"])
