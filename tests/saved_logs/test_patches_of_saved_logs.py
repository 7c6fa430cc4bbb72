"""Saved logs have what random play lacks: tournaments' tables, and earlier versions of the rules."""

import json
from itertools import pairwise
from pathlib import Path

import jsonpatch
import pytest
import spades_game
from msgspec.json import encode

from engine.table import evolve, ordinary_play
from engine.table.hosting import registry
from engine.table.labels import NO_LABELS
from events.log.export_reader import read_logs
from services.features.tables.live.cached_views import Views
from services.features.tables.views import view_at
from services.platform.commit import codec
from services.platform.commit.stream_type import StateAt
from services.platform.commit.tables import TABLES

HERE = Path(__file__).parent
LOGS = ["videtwolle", "vidrasso", "vswp", "club/vswp", "club/knockout"] + [
    f"table_rules_3/{name}" for name in ("vswp", "spades", "knockout", "teams")
]


def steps(name):
    """Each event of the file's tables but their first, with the states before and after it."""
    with (HERE / f"{name}.jsonl.gz").open("rb") as file:
        for header, records in read_logs(file):
            state, folded = None, []
            for record in records:
                if header.table.startswith("tournament:"):
                    continue
                event = codec.read(TABLES.vocabulary(state), record, record.secret)
                folded.append((event, StateAt(state := evolve(state, event), record.head)))
            yield from ((before, event, after) for (_, before), (event, after) in pairwise(folded))


def whole(table, viewer):
    return json.loads(encode(view_at(table, viewer, 0, NO_LABELS)))


@pytest.mark.parametrize("name", LOGS)
def test_a_patch_of_ordinary_play_gives_the_whole_view(name):
    with registry.registered(spades_game.GAME):
        ordinary = [(was, now) for was, event, now in steps(name) if ordinary_play.covers(was.state, [event])]
    assert ordinary
    for was, now in ordinary:
        before, after = Views(was, 0, NO_LABELS), Views(now, 0, NO_LABELS)
        public = after.public_patch(before, is_ordinary=True)
        for seat in now.state.seats.values():
            patch = json.loads(b"[%b]" % b",".join([*public, *after.ordinary_own_patch(before, seat.seat)]))
            patched = jsonpatch.apply_patch(whole(was, seat.player), patch, in_place=True)
            assert patched == whole(now, seat.player)
