"""Names that were registered under any Python stay taken, and can be found."""

import pytest

from engine import unicode, wallet
from engine.messages import Decision
from engine.names import player_id
from engine.table.house_rules.commands import NameDealer
from engine.wallet.events import Login, WalletOpened
from services.features.accounts import adoption, name_index, names
from services.features.registry import FEATURES
from services.features.tables.tables import submit
from services.platform.rebuild import rebuild
from tests.services.cluster import refusal

NAME = "Ann \U0001e030 \ua7cb \ua7ce"
"""Each version of Unicode gives it another id."""


async def register_under(version, context):
    with unicode.using(version):
        id = player_id(NAME)

    def as_an_earlier_release_did(time):
        opened = WalletOpened(id, NAME, 1, id, "create_player", time.now, Login("hash"))
        return Decision([opened], wallet.evolve(None, opened))

    await context.wallets.create(id, as_an_earlier_release_did)
    return id


@pytest.mark.parametrize("version", unicode.VERSIONS)
async def test_a_name_is_one_players_whichever_python_registered_it(cluster, version):
    context, id = cluster.context, await register_under(version, cluster.context)
    await adoption.run(context)
    await cluster.migrate()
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
