"""A player who has used every feature, to export and to erase."""

from types import SimpleNamespace

from engine.messages import Lane
from engine.table.commands import Sit
from services.features.accounts import acts, moderators, players
from services.features.moderation import reports
from services.features.tables.tables import submit
from services.platform.commit.tables import TABLES

FIRST_NAME, NAME = "Þórdís Realname", "Zoë McMillan"
PASSWORD = "correct horse"


async def sent(routes, method, path, body=None, **options):
    """The body of a reply that must succeed."""
    reply = await routes.request(method, path, body, **options)
    assert reply.is_success, reply.text
    return reply.json() if reply.content else None


async def busy_member(cluster, routes):
    """Zoë has finished a game with Bob and is in another. She has an entry, a seek and challenges too."""
    context = cluster.context
    (zoe, token), (bob, bobs_token) = [await players.register(context, name) for name in (FIRST_NAME, "Bob")]
    cat, cats_token = await players.register(context, "Cat")
    own, his = {"token": token}, {"token": bobs_token}
    table = await cluster.table(zoe, pause_ms=0, rated=True)
    for person in zoe, bob:
        await submit(context, table, person, Sit(400))
    await cluster.finish_game(table, [zoe, bob])
    await cluster.work(TABLES.stream(table), Lane.CHORE, context)
    await sent(routes, "PATCH", "/v1/me", {"name": NAME}, **own)
    await sent(routes, "PUT", "/v1/me/password", {"password": PASSWORD}, **own)
    await sent(routes, "POST", "/v1/sessions", {"name": NAME, "password": PASSWORD}, token=None)

    watched, empty = await cluster.table(bob, game="vswp"), await cluster.table(zoe)
    await sent(routes, "POST", f"/v1/tables/{watched}/commands", {"type": "name_dealer", "name": NAME}, **his)
    for place in table, watched:
        await sent(routes, "POST", f"/v1/tables/{place}/chat", {"text": f"I am {NAME}"}, **own)
    await sent(routes, "POST", f"/v1/tables/{table}/chat", {"text": "Hello"}, **his)

    offer = {"settings": {"game": "videtwolle"}, "buy_in": 100}
    declined = await sent(routes, "POST", "/v1/challenges", offer | {"name": NAME}, token=cats_token)
    await sent(routes, "DELETE", f"/v1/challenges/{declined['id']}", **own)
    challenge = await sent(routes, "POST", "/v1/challenges", offer | {"name": "Bob"}, **own)
    await sent(routes, "POST", "/v1/me/seek", {"game": "videtwolle"}, **own)
    terms = {"game": "videtwolle", "format": "swiss", "entry_fee": 50}
    cup, own_cup = [
        (await sent(routes, "POST", "/v1/tournaments", terms, **host))["id"] for host in (his, own)
    ]
    await sent(routes, "POST", f"/v1/tournaments/{cup}/commands", {"type": "join"}, **own)

    await sent(routes, "PUT", f"/v1/me/muted/{cat.id}", **own)
    await reports.report_player(context, bob.id, zoe.id, f"{NAME} cheats, says the informant")
    await reports.report_player(context, zoe.id, cat.id, f"Signed, {FIRST_NAME}")
    await moderators.set_moderator(context, zoe.id, True)
    await acts.record(context, bob.id, "unsilence", player=zoe.id, reason=f"{NAME} said sorry")
    await sent(routes, "POST", f"/v1/players/{zoe.id}/grants", {"amount": 5})
    await cluster.notices(zoe)
    await sent(routes, "POST", "/v1/operator/announcements", {"text": "Welcome"})
    newest = (await routes.get("/v1/me/notices", **own))["items"][0]
    await sent(routes, "PUT", "/v1/me/notices/read", {"through": newest["id"]}, **own)
    await cluster.journal()
    return SimpleNamespace(
        zoe=zoe, bob=bob, cat=cat, token=token, bobs_token=bobs_token, cats_token=cats_token, table=table,
        watched=watched, empty=empty, cup=cup, own_cup=own_cup, challenge=challenge["id"],
    )  # fmt: skip
