import gc
from contextlib import suppress

import pytest

from engine.messages import Refusal
from engine.table.commands import SitIn
from services.features.tables.tables import submit


async def test_a_refusal_is_freed_without_the_garbage_collector(cluster):
    """Each holds its whole request, so collecting those of a flood would stop the node."""
    table, [ann] = await cluster.seated("Ann")
    gc.collect()
    gc.disable()
    try:
        with suppress(Refusal):  # `pytest.raises` would make a reference cycle of its own
            await submit(cluster.context, table, ann, SitIn())
            pytest.fail("it wasn't refused")
        await cluster.state(table)
        assert [one for one in gc.get_objects(0) if type(one) is Refusal] == []
    finally:
        gc.enable()
