"""The costliest request that we know of, for each route."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import cycle

from msgspec.json import encode

from benchmarks.flood import club
from benchmarks.flood.load import Flood, frame, request, upgrade
from benchmarks.flood.scene import LONGEST_MESSAGE, PASSWORD, Scene, deck
from benchmarks.flood.shapes import from_each_player, gets, unread

_TABLE = "/v1/tables/{id}"


def floods(scene: Scene) -> Iterator[Flood]:
    yield from _reads_of_tables(scene)
    yield from _other_reads(scene)
    yield from _writes(scene)
    yield from _social(scene)
    yield from _sockets(scene)
    yield from _competing(scene)
    yield from _journal(scene)
    yield from club.floods(scene)  # last, since it erases the players


def _reads_of_tables(scene: Scene) -> Iterator[Flood]:
    long, crowded, archived = (f"/v1/tables/{id}" for id in (scene.long_game, scene.crowded, scene.archived))
    late = range(scene.long_game_records - 100, 0, -997)
    lobby = gets(scene, "/v1/tables", "tables with the largest decks", ["/v1/tables?limit=200"])
    view = gets(scene, _TABLE, "the largest view", [crowded])
    events = gets(scene, f"{_TABLE}/events", "the largest records", [f"{crowded}/events"])
    export = gets(scene, f"{_TABLE}/export", "1,000 hands", [f"{long}/export", f"{crowded}/export"])
    for flood in (lobby, view, events, export):
        yield from (flood, unread(flood))
    yield gets(scene, _TABLE, "`at`, in 1,000 hands", (f"{long}?at={seq}" for seq in late))
    yield gets(scene, _TABLE, "300 uncached bulky tables", (f"/v1/tables/{id}" for id in scene.bulky))
    yield gets(scene, f"{_TABLE}/story", "in 1,000 hands", (f"{long}/story?after={seq}" for seq in late))
    yield gets(scene, f"{_TABLE}/story", "the largest records", [f"{crowded}/story"])
    yield gets(scene, f"{_TABLE}/bots", "bulky tables", (f"/v1/tables/{id}/bots" for id in scene.bulky))
    yield gets(scene, f"{_TABLE}/games", "200 archived", [f"{archived}/games?limit=200"])
    yield gets(
        scene, f"{_TABLE}/receipt", "archived", (f"{archived}/receipt?seq={n}" for n in range(1, 9999, 499))
    )
    games = [f"{long}/verification?game=1", f"{archived}/verification?game=9"]
    yield gets(scene, f"{_TABLE}/verification", "1,000 hands, and short games", games)


def _other_reads(scene: Scene) -> Iterator[Flood]:
    player = scene.players[0][0]
    for route, query, players in (
        ("/v1/players", "?limit=200", 20),
        ("/v1/players/{id}/games", "?limit=200", 20),
        ("/v1/players/{id}/games", "?format=csv", 20),
        ("/v1/players/{id}/statement", "?limit=200", 1),
        ("/v1/me/statement", "?format=csv", 2),
        ("/v1/me/events", "", 2),
        ("/v1/me", "", 600),
        ("/v1/me/tables", "?limit=200", 1),
        ("/v1/players/{id}/profile", "", 20),
        ("/v1/sessions", "", 600),
        ("/v1/challenges", "", 600),
    ):
        yield gets(scene, route, query[1:], [route.format(id=player) + query], players)
    for route in (
        *("/v1/games", "/.well-known/jwks.json", "/healthz", "/readyz", "/metrics", "/", "/operator"),
        *("/v1/players/{id}", "/v1/operator/health", "/v1/operator/tables", "/v1/operator/tables/{id}"),
        *("/v1/operator/reports", "/v1/challenges/{id}"),
    ):
        yield gets(scene, route, "", [route.format(id=player)])
    for route, path in ("/rules/{game}", "/rules/vswp"), ("/static", "/static/client/vendor/noble.js"):
        yield gets(scene, route, "", [path])
    yield gets(scene, "/v1/operator/search", "", [f"/v1/operator/search?prefix={scene.archived[:8]}"])
    yield gets(scene, "/openapi.json", "", ["/openapi.json"])
    yield gets(scene, "/docs", "", ["/docs"])
    yield gets(scene, "/docs/{name}", "the longest pages", ["/docs/tables", "/docs/operator", "/docs/View"])


def _writes(scene: Scene) -> Iterator[Flood]:
    tokens = [token for _, token in scene.players]

    def posts(route: str, what: str, bodies: Iterable[bytes], id: str = "", senders: int = 600) -> Flood:
        sent = zip(cycle(tokens[:senders]), bodies, strict=False)
        return Flood(f"POST {route}", what, [[request("POST", route.format(id=id), *one)] for one in sent])

    names = [
        [request("POST", "/v1/players", body=encode({"name": f"{n} {m}"})) for m in range(9)]
        for n in range(1000)
    ]
    yield Flood("POST /v1/players", "", names)
    settings = (encode({"game": "vswp", "options": {"add_ons": [deck(1000 + n)]}}) for n in range(600))
    yield posts("/v1/tables", "the largest decks", settings)
    yield posts("/v1/tables", "the smallest", [b'{"game":"videtwolle"}'] * 600)
    yield posts(f"{_TABLE}/commands", "the largest proposals", _proposals(), scene.crowded, senders=9)
    refused = (encode({"type": "leave", "id": str(n)}) for n in range(600))
    yield posts(f"{_TABLE}/commands", "new ids at an archived table", refused, scene.archived)
    files = (b"a." * 12_000 + b"a=1", b"a=[" + b"1," * 32_000 + b"]", bytes(range(128, 256)) * 500)
    yield posts("/v1/games/vswp/deck", "dotted keys, 32,000 numbers, no encoding", files)
    yield posts("/v1/games/vswp/judge", "ten hands of the largest decks", map(_showdown, range(300)))
    for game in "videtwolle", "vidrasso":
        yield posts(f"/v1/games/{game}/judge", "64 KiB", [encode({"hands": [["RP1"] * 5] * 2000})])
    yield posts("/v1/me/grant", "", [b""] * 600)
    for action in "grants", "revoke", "ban", "unban":
        body = b'{"amount":1}' if action == "grants" else b""
        yield posts(f"/v1/players/{{id}}/{action}", "", [body] * 600, scene.players[0][0])


def _competing(scene: Scene) -> Iterator[Flood]:
    sent, route, swiss = (
        partial(from_each_player, scene),
        "/v1/tournaments/{id}",
        f"/v1/tournaments/{scene.tournament}",
    )
    export = gets(scene, f"{route}/export", "1,024 tables", [f"{swiss}/export"])
    view = gets(scene, route, "256 entrants", [swiss])
    yield from (export, unread(export), view, unread(view))
    yield gets(scene, f"{route}/rounds/{{number}}", "128 matches", [f"{swiss}/rounds/8"])
    for path in "/v1/tournaments", "/v1/me/tournaments":
        yield gets(scene, path, "19 of 255 entrants", [path])
    yield gets(scene, "/v1/leaderboard", "limit=200", ["/v1/leaderboard?game=videtwolle&limit=200"])
    yield sent("GET /v1/players/{id}/ratings", id=scene.players[0][0])
    yield sent(f"POST {route}/commands", "join", lambda _: {"type": "join"}, id=scene.tournaments[0])
    yield sent(f"POST {route}/commands", "withdraw", lambda _: {"type": "withdraw"}, id=scene.tournaments[1])
    invited = [id for id, _ in scene.players[:256]]
    yield sent(
        "POST /v1/tournaments",
        "256 invited",
        lambda _: {"game": "vswp", "format": "swiss", "invited": invited},
    )
    yield sent("POST /v1/me/seek", "", lambda _: {"game": "videtwolle", "turn_ms": 120_000})
    yield from map(sent, ("GET /v1/me/seek", "PUT /v1/me/seek/bots", "DELETE /v1/me/seek"))


def _journal(scene: Scene) -> Iterator[Flood]:
    route = "/v1/journal"
    page = gets(scene, route, "1,000 entries", (f"{route}?limit=1000&after={n}" for n in range(0, 200, 7)))
    yield from (page, unread(page))
    for path in f"{route}/checkpoint", f"{route}/key":
        yield gets(scene, path, "", [path])
    hashes = (",".join(scene.settlements[first::6][:32]) for first in range(6))
    yield gets(
        scene, f"{route}/proofs", "32 at once", (f"{route}/proofs?since=7&hashes={one}" for one in hashes)
    )
    tiles = (f"{route}/tile/{kind}/{number:03}" for kind in ("0", "entries") for number in range(4))
    yield gets(scene, f"{route}/tile/{{path}}", "full tiles and bundles", tiles)
    proofs = (f"/v1/tables/{scene.archived}/proof?game={number}" for number in range(1, 200, 3))
    yield gets(scene, f"{_TABLE}/proof", "archived games", proofs)


def _social(scene: Scene) -> Iterator[Flood]:
    sent = partial(from_each_player, scene)
    yield sent(
        "POST /v1/sessions", "right passwords", lambda n: {"name": f"Player {n}", "password": PASSWORD}
    )
    yield sent("POST /v1/sessions", "guesses", lambda n: {"name": f"Player {n}", "password": "x" * 256})
    yield sent(
        "POST /v1/players", "with passwords", lambda n: {"name": f"Newcomer {n}", "password": PASSWORD}
    )
    yield sent(
        "POST /v1/sessions/recovery",
        "",
        lambda n: {"name": f"Player {n}", "recovery_code": "", "password": PASSWORD},
    )
    yield sent("POST /v1/sessions/link", "")
    yield sent("PUT /v1/me/password", "", lambda _: {"password": PASSWORD})
    yield sent("PATCH /v1/me", "", lambda n: {"name": f"{chr(0xFDFA) * 60} {n}"})
    yield sent(f"POST {_TABLE}/chat", "the longest messages", lambda _: {"text": LONGEST_MESSAGE})
    reading = sent(f"GET {_TABLE}/chat", "100 of the longest messages")
    yield from (reading, unread(reading))
    offers = sent(
        "POST /v1/challenges", "", lambda n: {"name": f"Player {n // 20}", "settings": {"game": "vswp"}}
    )
    yield from (offers, sent("POST /v1/challenges/{id}/accept", ""), sent("DELETE /v1/challenges/{id}", ""))
    for route in (
        "DELETE /v1/sessions/{id}",
        f"DELETE {_TABLE}/chat/{{message}}",
        "DELETE /v1/operator/reports/{message}",
    ):
        yield sent(route, "")
    yield sent(f"PUT {_TABLE}/chat/{{message}}/report", "")
    for path in f"{_TABLE}/silenced/{{player}}", "/v1/me/muted/{player}", "/v1/operator/silenced/{player}":
        yield from (sent(f"{method} {path}", "") for method in ("PUT", "DELETE"))


def _proposals() -> Iterator[bytes]:
    return (encode({"type": "propose_rules", "options": {"add_ons": [deck(2000 + n)]}}) for n in range(300))


def _showdown(edition: int) -> bytes:
    names = [card["name"] for card in deck(edition)[-50:]]
    return encode({"hands": [names[n : n + 5] for n in range(0, 50, 5)], "add_ons": [deck(edition)]})


def _sockets(scene: Scene) -> Iterator[Flood]:
    def sockets(what: str, table: str, scripts: list[list[bytes]], players: int = 600, **hello: int) -> Flood:
        hellos = (
            frame(encode({"type": "hello", "token": token, **hello})) for _, token in scene.players[:players]
        )
        openings = [upgrade(f"/v1/tables/{table}/live"), *hellos]
        return Flood(f"WebSocket {_TABLE}/live", what, scripts, connections=2000, openings=openings)

    for backlog in (
        sockets("the backlog of 1,000 hands", scene.long_game, [[]], after=0, story=True),
        sockets("the largest view and records", scene.crowded, [[]], after=0, story=True),
        sockets("the longest chat, and presence", scene.chatty, [[]], chat=True, presence=True),
    ):
        yield from (backlog, unread(backlog))
    yield sockets("tiny frames, 2,000 at a time", scene.long_game, [[frame(b"{}") * 2000]])
    yield sockets("the largest proposals", scene.long_game, [[frame(one)] for one in _proposals()])
    hellos = (frame(encode({"type": "hello", "token": token})) for _, token in scene.players[:30])
    yield Flood(
        "WebSocket /v1/me/live",
        "20 challenges and tournaments each",
        [[]],
        2000,
        openings=[upgrade("/v1/me/live"), *hellos],
    )
    checks: list[list[bytes]] = [[frame(b'{"type":"check"}')]] * 2
    yield sockets(
        "2,000 watch a table at full speed", scene.long_game, checks + [[]] * 598, story=True, patches=True
    )
