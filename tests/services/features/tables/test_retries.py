"""A command with an id is applied once, whatever is lost on the way."""

import asyncio

import pytest
from msgspec import to_builtins

from engine.messages import Commanded, Decision
from engine.shuffle import commitment
from engine.table import evolve
from engine.table.commands import Close, CommitEntropy, Invite, Leave, Sit, TopUp
from engine.table.settings import Settings
from engine.videtwolle.messages import Build, CardDrawn, Discard
from events.redis.connection import Unavailable
from services.features.accounts import players
from services.features.tables.tables import create_table, submit
from services.platform.commit.tables import TABLES
from services.platform.commit.wallets import WALLETS
from tests.services.cluster import BUY_IN, GRANT, befall, lost_reply, lost_request, outcomes, refusal


@pytest.fixture(params=["keys kept", "keys lost"])
def forget(request, cluster):
    """Receipts are derived, so each test here holds as well if they all vanish at this point."""

    async def forget():
        if request.param == "keys lost":
            for stream in await cluster.context.reader.streams():
                assert await cluster.call(stream, "DEL", stream.idempotency_keys)

    return forget


@pytest.mark.parametrize("mishap", [lost_request, lost_reply])
async def test_a_move_retried_on_any_node_is_charged_once(cluster, forget, mishap):
    table, people = await cluster.seated("Ann", "Bob")
    mover, one = await cluster.to_act(table, people), cluster.node()
    befall(one, "table", mishap)
    with pytest.raises(Unavailable):
        await submit(one, table, mover, Build(id="b"))
    await forget()

    replies = [await submit(node, table, mover, Build(id="b")) for node in (cluster.node(), one)]

    assert replies[0] == replies[1]
    assert (await cluster.state(table)).escrow == 30
    assert len(await cluster.events(TABLES.stream(table), CardDrawn)) == 1
    assert await cluster.in_transit() == 0


@pytest.mark.parametrize("mishap", [lost_request, lost_reply])
@pytest.mark.parametrize("kind", ["wallet", "table"])
async def test_a_buy_in_retried_on_another_node_is_charged_once(cluster, forget, kind, mishap):
    ann, one = await cluster.player("Ann"), cluster.node()
    table = await cluster.table(ann)
    befall(one, kind, mishap)
    with pytest.raises(Unavailable):
        await submit(one, table, ann, Sit(GRANT, id="s"))
    await cluster.in_transit()
    await forget()

    for node in (cluster.node(), one):
        assert (await submit(node, table, ann, Sit(GRANT, id="s"))).state.seats[0].stack == GRANT

    wallet = await cluster.wallet(ann)
    assert (wallet.balance, wallet.outbox, wallet.tables) == (0, {}, [table])
    assert await cluster.in_transit() == 0


async def test_a_repeat_gets_its_first_answer_though_it_would_now_be_refused(cluster, forget):
    table, (ann,) = await cluster.seated("Ann")
    sent = [TopUp(5, id="t"), CommitEntropy(commitment("dice"), id="é\0😀"), Leave(id="l")]
    answers = [await submit(cluster.context, table, ann, command) for command in sent]
    await submit(cluster.context, table, ann, Sit(BUY_IN))
    await submit(cluster.context, table, ann, Close())
    heads = await cluster.heads()
    await forget()

    for node in (cluster.node(), cluster.context):
        assert [await submit(node, table, ann, command) for command in sent] == answers
    assert await cluster.heads() == heads
    assert (await cluster.wallet(ann)).balance == GRANT


async def test_a_repeat_that_would_be_legal_again_is_not_applied_again(cluster, forget):
    table, (ann,) = await cluster.seated("Ann")
    first = await submit(cluster.context, table, ann, CommitEntropy(commitment("dice"), id="e"))
    await submit(cluster.context, table, ann, CommitEntropy(commitment("coins")))
    await forget()
    assert await submit(cluster.context, table, ann, CommitEntropy(commitment("dice"), id="e")) == first
    assert (await cluster.state(table)).seats[0].commitment == commitment("coins")


@pytest.mark.parametrize("first", [TopUp(5, id="x"), CommitEntropy(commitment("dice"), id="x")])
@pytest.mark.parametrize(
    "second", [TopUp(6, id="x"), CommitEntropy(commitment("coins"), id="x"), Discard("WP1", id="x")]
)
async def test_an_id_cannot_be_used_for_another_command(cluster, forget, first, second):
    table, (ann,) = await cluster.seated("Ann")
    await submit(cluster.context, table, ann, first)
    heads = await cluster.heads()
    await forget()
    assert await refusal(submit(cluster.node(), table, ann, second)) == "id_reused"
    assert await cluster.heads() == heads


async def test_a_repeat_is_known_though_json_turns_its_tuples_into_lists(cluster):
    table, (ann,) = await cluster.seated("Ann")
    command = Invite(("two", "cards"), id="e")  # no move has a tuple yet, and this one isn't checked
    receipt = f"{ann.id}:e"

    def decide(state, time):
        opening = Commanded(ann.id, command.TYPE, time.now, secret=to_builtins(command))
        return Decision([opening], evolve(state, opening))

    first = await cluster.context.tables.commit(table, decide, receipt)
    assert await submit(cluster.node(), table, ann, command) == first.after


async def test_players_ids_are_their_own(cluster):
    table, people = await cluster.seated("Ann", "Bob")
    for person in people:
        await submit(cluster.context, table, person, CommitEntropy(commitment("dice"), id="e"))
    assert [seat.commitment for seat in (await cluster.state(table)).seats.values()] == [
        commitment("dice")
    ] * 2


async def test_one_id_sent_to_many_nodes_at_once_is_applied_once(cluster, forget):
    table, (ann,) = await cluster.seated("Ann")
    await forget()
    replies = await asyncio.gather(*(submit(cluster.node(), table, ann, TopUp(5, id="t")) for _ in range(4)))
    assert {reply.head for reply in replies} == {(await cluster.heads())[f"table:{table}"]}
    assert (await cluster.wallet(ann)).balance == GRANT - BUY_IN - 5
    assert await cluster.in_transit() == 0


async def test_one_key_makes_one_table(cluster):
    ann, bob = await cluster.player("Ann"), await cluster.player("Bob")
    wanted = Settings("videtwolle")
    made = await asyncio.gather(*(create_table(cluster.node(), who, wanted, "k") for who in (ann, ann, bob)))
    assert made[0].head == made[1].head
    assert made[0].state.id != made[2].state.id
    assert (
        await refusal(create_table(cluster.node(), ann, Settings("videtwolle", seats=3), "k")) == "id_reused"
    )


async def test_of_two_who_want_one_name_one_gets_it_and_one_grant(cluster):
    asked = await outcomes(*(players.register(cluster.node(), name) for name in ("Ann", "aNN")))
    assert sorted(asked) == ["name_taken", "ok"]
    assert [stream.type for stream in await cluster.context.reader.streams()] == [WALLETS.name]
