"""Names that can't be imitated, and renaming."""

from collections import defaultdict
from itertools import combinations

import emoji
import pytest

from engine.messages import Order
from engine.names import name_key
from engine.table import versions
from engine.table.house_rules.commands import NameDealer
from events.redis.keys import SHARDS
from services.features.accounts import directory, lookalikes, name_index, names, players
from services.features.accounts.confusables import imitates, skeletons
from services.features.chat import chat
from services.features.registry import FEATURES
from services.features.tables.tables import submit
from services.platform import orders
from services.platform.rebuild import rebuild
from tests.services.cluster import outcomes, refusal

pytestmark = pytest.mark.anyio

IMITATIONS = {
    "Ann": "\u0410nn",
    "bob": "\u0412\u041e\u0412",
    "Ian": "\u0406an",
    "nick": "\u039dick",
    "Zo\u00eb": "Zo\u0451",
    "O'Brien": "O\u2019Brien",
    "greg": "\u0261reg",
    "Carl": "\u03f9arl",
    "fred": "\u017fred",
    "lee": "\u01c0ee",
    "Dave": "\u13a0ave",
    "\u0412\u0435\u0440\u0430": "Bepa",
    "Mary \U0001f642": "M\u0430ry \U0001f642",
}
FLAGS = [emoji.emojize(f":{name}:") for name in ("Wales", "Scotland", "England", "black_flag")]
HONEST = [
    *("Ian", "lan", "Bob", "B0b", "Arnie", "Amie", "Jos\u00e9", "Jose", "S\u0131la", "Sila", "Anna"),
    *(
        "\u0410\u043d\u043d\u0430",
        "\u0395\u03bb\u03ad\u03bd\u03b7",
        "\u0645\u062d\u0645\u062f",
        "\u05d0\u05d1\u05d9",
    ),
    *(
        "\u5c71\u7530\u3055\u304f\u3089",
        "DJ \u0412\u0435\u0440\u0430",
        "\U0001f469\u200d\U0001f680",
        "\U0001f642",
    ),
    *("Bot 1", "my bot", "The operator's cat"),
]


async def test_a_name_that_imitates_another_by_a_second_script_is_refused(cluster):
    eve = await cluster.player("Eve")
    for taken, imitation in IMITATIONS.items():
        await cluster.player(taken)
        assert await refusal(cluster.player(imitation)) == "name_taken", taken
        assert await refusal(cluster.renamed(eve, imitation)) == "name_taken"


async def test_honest_names_in_any_script_stand_side_by_side(cluster):
    assert [await cluster.name_of(await cluster.player(name)) for name in HONEST] == HONEST


async def test_nobody_takes_the_name_of_the_service_or_of_its_bots(cluster):
    for name in (
        "operator",
        "OPERATOR",
        "\u043eperator",
        "0perator",
        "Croupier",
        "\u03f9roupier",
        "\u03f2roupier",
        "\U0001ccd8roupier",  # an outlined C, new in Unicode 16
        "magpie  Bot",
        "Heron b\u043et",
    ):
        assert await refusal(cluster.player(name)) == "name_taken"


async def test_of_look_alikes_that_come_at_once_to_several_nodes_one_is_taken(cluster):
    eve = await cluster.player("Eve")
    registering = (players.register(cluster.node(), name) for name in ("Ann", "\u0410nn", "\u0391nn"))
    assert (await outcomes(*registering, players.rename(cluster.node(), eve.id, "ANN"))).count("ok") == 1


async def test_players_from_before_the_index_are_protected_and_keep_their_names(cluster, monkeypatch):
    with monkeypatch.context() as before:
        before.setattr(players, "imitates", lambda *_: False)
        taken = "Ann", "\u0410nn", "\u0412\u0435\u0440\u0430"
        people = [await cluster.player(name) for name in taken]
    await cluster.migrate()
    database = cluster.context.database
    for key in [key async for key in database.scan("*name-claims")]:
        await database.call(SHARDS[0], "DEL", key)
    assert await cluster.migrate() == ["claims on names"]
    assert await refusal(cluster.player("Bepa")) == "name_taken"
    assert [await names.find(cluster.context, name) for name in taken] == people
    away = await cluster.renamed(people[1], "Anya")
    assert await cluster.name_of(await cluster.renamed(away, "\u0410nn")) == "\u0410nn"


async def test_names_are_claimed_afresh_when_the_skeletons_change(cluster, monkeypatch):
    with monkeypatch.context() as before:
        before.setattr(lookalikes, "skeleton_version", lambda: "older")
        for module in (players, lookalikes):
            before.setattr(module, "skeletons", lambda name: frozenset({f"older {name}"}))
        before.setattr(players, "_reserved_skeletons", set)
        ann = await cluster.renamed(await cluster.player("Guest"), "\u03f9arl")
        impostor = await cluster.player("\u03f9roupier")
        await cluster.migrate()
    assert [await cluster.migrate() for _ in range(2)] == [["claims on names"], []]
    assert await refusal(cluster.player("Carl")) == "name_taken"
    assert [await names.find(cluster.context, name) for name in ("\u03f9arl", "\u03f9roupier")] == [
        ann,
        impostor,
    ]


def test_no_recommended_emoji_is_taken_for_another():
    alike = defaultdict(list)
    for one, facts in emoji.EMOJI_DATA.items():
        if facts["status"] == emoji.STATUS["fully_qualified"]:
            for key in skeletons(one):
                alike[key].append(one)
    pairs = [pair for group in alike.values() for pair in combinations(group, 2)]
    assert pairs  # the flags that are spelled in tags share a skeleton
    assert [pair for pair in pairs if imitates(*pair) or len(set(map(name_key, pair))) == 1] == []


async def test_a_flag_is_a_name_for_a_player_a_table_and_a_dealer(cluster):
    ann, *flags = [await cluster.player(name) for name in ("Ann", *FLAGS)]
    table = await cluster.table(ann, game="vswp", name=FLAGS[0])
    state = (await submit(cluster.context, table, ann, NameDealer(FLAGS[1]))).state
    assert (state.settings.name, state.book.dealer.player) == (FLAGS[0], flags[1].id)
    assert (await chat.say(cluster.context, state, ann, FLAGS[2], None)).text == FLAGS[2]


async def test_a_table_under_older_rules_refuses_a_flag_as_it_did(cluster, monkeypatch):
    monkeypatch.setattr(versions, "newest", lambda: versions.ruleset(2))
    table = await cluster.table(ann := await cluster.player("Ann"), game="vswp")
    as_logged = Order(ann.id, NameDealer(FLAGS[0]))
    assert await refusal(orders.to_table(cluster.context, table, as_logged)) == "invalid_name"


async def test_a_crowd_of_similar_names_cannot_hide_a_renamed_player(cluster, monkeypatch):
    monkeypatch.setattr(players, "MOST_ALIKE", 3)
    will = await cluster.renamed(await cluster.player("Guest"), "Will")
    found = [(await outcomes(cluster.player(name)))[0] for name in ("Wi1l", "Wil1", "W1ll", "Will")]
    assert found == ["ok", "ok", "name_taken", "name_taken"]
    assert await names.find(cluster.context, "will") == will


async def test_old_names_lead_to_the_same_player_until_they_are_let_go(cluster):
    ann = await cluster.player("Ann")
    for number in range(7):
        ann = await cluster.renamed(ann, f"Name {number}")
    identity = await directory.read(cluster.context.database, ann.id)
    assert identity.names == ("Ann", *(f"Name {number}" for number in range(2, 7)))
    assert await lookalikes.claimants(cluster.context, "Name 0") == []
    node = cluster.node()
    for name in ("ann", "name 2", "name 6"):
        assert await names.find(node, name) == ann
        assert await refusal(cluster.player(name)) == "name_taken"
    assert [one.name for one in (await name_index.page(node, "", "", 10)).items] == ["Name 6"]
    assert (await cluster.player("Name 1")).id != ann.id
    await node.clock.read_each(SHARDS)  # or the missing heartbeats would be written
    report = await rebuild(node.database, FEATURES)
    assert (report.written, report.removed, report.failures) == (0, 0, {})
