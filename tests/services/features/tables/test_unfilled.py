from services.features.tables.tables import close_unfilled
from tests.services.cluster import GRANT


async def test_closing_an_unfilled_table_sends_the_stacks_home_and_can_be_repeated(cluster):
    table, [ann] = await cluster.seated("Ann", hosted=False)
    for id in table, table, "0" * 24:
        await close_unfilled(cluster.context, id)
    assert ((await cluster.state(table)).status, (await cluster.wallet(ann)).balance) == ("closed", GRANT)
