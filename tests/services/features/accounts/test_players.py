"""Names that were registered under any Python stay taken, and can be found."""

import pytest

from engine import unicode, wallet
from engine.names import player_id
from engine.table.house_rules.commands import NameDealer
from services.features.accounts import name_index, names
from services.features.registry import FEATURES
from services.features.tables.tables import submit
from services.platform.rebuild import rebuild
from tests.services.cluster import refusal

NAME = "Ann \U0001e030 \ua7cb \ua7ce"
"""Each version of Unicode gives it another id."""


async def register_under(version, context):
    with unicode.using(version):
        id = player_id(NAME)
    await context.wallets.create(id, lambda time: wallet.create(id, NAME, "hash", 0, time.now))
    return id


@pytest.mark.parametrize("version", unicode.VERSIONS)
async def test_a_name_is_one_players_whichever_python_registered_it(cluster, version):
    context, id = cluster.context, await register_under(version, cluster.context)
    assert await refusal(cluster.player(NAME)) == "name_taken"
    assert (await names.find(context, NAME)).id == id
    for prefix in "ann", NAME:
        assert [found.id for found in (await name_index.page(context, prefix, "", 10)).items] == [id]

    host = await cluster.player("Host")
    table = await cluster.table(host, game="vswp")
    assert (await submit(context, table, host, NameDealer(NAME))).state.book.dealer.player == id
    assert (await rebuild(context.database, FEATURES)).removed == 0


async def test_a_new_name_is_judged_by_the_newest_version(cluster):
    await cluster.player("\ua7cb")
    assert await refusal(cluster.player("\u0264")) == "name_taken"
    assert await refusal(cluster.player("Club \U00013439")) == "invalid_name"
