"""Who may call what: every route and socket, as every kind of caller, in each mode of registration.

A new route fails here until it has a row in `ACCESS`. A word in brackets names one of the `BODIES`.
A caller counts as let in unless they get 401 or 403, so an incomplete request will often do.
"""

import asyncio
import json
import re
from secrets import token_hex

import pytest
from fastapi.routing import APIWebSocketRoute, iter_route_contexts

from engine.table.hosting import registry
from services.features.accounts import moderators, players
from tests.client import OPERATOR_TOKEN
from tests.processes import PATIENCE_S
from tests.services.in_process import Routes

MODES = "open", "invited", "closed"

# Each group of callers, as it is in an open service, an invited club and a closed club.
# `forger` sends a token that the service never gave out. `banned` is a member under a ban.
OPERATOR = {"operator"}
STAFF = {"moderator", *OPERATOR}
PLAYERS = {"member", "moderator"}
INSIDERS = PLAYERS | OPERATOR
EVERYONE = {"stranger", "forger", "banned", *INSIDERS}
GROUPS = {
    "anyone": (EVERYONE, EVERYONE, EVERYONE),
    "readers": (EVERYONE, INSIDERS, INSIDERS),
    "viewers": ({"stranger", *INSIDERS}, INSIDERS, INSIDERS),  # like readers, but any token must be good
    "insiders": (INSIDERS,) * 3,
    "players": (PLAYERS,) * 3,
    "players, even if banned": ({"banned", *PLAYERS},) * 3,
    "players, unless closed": (PLAYERS, PLAYERS, set()),
    "anyone, if open": (EVERYONE, set(), set()),
    "anyone, unless closed": (EVERYONE, EVERYONE, set()),
    "staff": (STAFF,) * 3,
    "operator": (OPERATOR,) * 3,
}

ACCESS = {
    "anyone": """
        GET /
        GET /operator
        GET /rules/{game}
        GET /docs
        GET /docs/{name}
        GET /static/{path}
        GET /static/client/{path}
        GET /games/{game}/look/{path}
        GET /healthz
        GET /readyz
        GET /affinity
        GET /openapi.json
        GET /.well-known/jwks.json
        GET /v1/club
        GET /v1/games
        GET /v1/journal/checkpoint
        GET /v1/journal/key
        GET /v1/journal/proofs
        GET /v1/journal/tile/{path}
        POST /v1/cookie/renewal
        POST /v1/sessions
        POST /v1/sessions/openid/finish
        POST /v1/sessions/openid/start
        POST /v1/sessions/recovery
        POST /v1/sessions/reset
    """,
    "anyone, if open": "POST /v1/players (name)",
    "anyone, unless closed": "POST /v1/players (invitation)",
    "readers": """
        POST /v1/games/{game}/deck
        POST /v1/games/{game}/judge
        GET /v1/leaderboard
        GET /v1/players
        GET /v1/players/{id}/profile
        GET /v1/tables/{id}/bots
        GET /v1/tables/{id}/games
        GET /v1/tables/{id}/proof
        GET /v1/tables/{id}/receipt
        GET /v1/tables/{id}/verification
        GET /v1/tournaments/{id}/export
        GET /v1/tournaments/{id}/rounds/{number}
    """,
    "viewers": """
        GET /v1/journal
        GET /v1/players/{id}/games
        GET /v1/players/{id}/ratings
        GET /v1/tables
        GET /v1/tables/{id}
        GET /v1/tables/{id}/chat
        GET /v1/tables/{id}/events
        GET /v1/tables/{id}/export
        GET /v1/tables/{id}/story
        SOCKET /v1/tables/{id}/live
        GET /v1/tournaments
        GET /v1/tournaments/{id}
    """,
    "insiders": """
        POST /v1/tables
        POST /v1/tables/{id}/chat
        PUT /v1/tables/{id}/chat/{message}/report
        POST /v1/tournaments
    """,
    "players": """
        GET /v1/challenges
        POST /v1/challenges
        GET /v1/challenges/{id}
        DELETE /v1/challenges/{id}
        POST /v1/challenges/{id}/accept
        GET /v1/me
        PATCH /v1/me
        GET /v1/me/events
        POST /v1/me/grant
        SOCKET /v1/me/live
        PUT /v1/me/muted/{player}
        DELETE /v1/me/muted/{player}
        PUT /v1/me/openid
        PUT /v1/me/password
        GET /v1/me/seek
        POST /v1/me/seek
        DELETE /v1/me/seek
        PUT /v1/me/seek/bots
        GET /v1/me/statement
        GET /v1/me/tables
        GET /v1/me/tournaments
        POST /v1/players/{id}/reports
        GET /v1/sessions
        POST /v1/sessions/link
        POST /v1/tables/{id}/commands (sit)
        POST /v1/tournaments/{id}/commands (join)
    """,
    "players, even if banned": """
        PUT /v1/cookie
        DELETE /v1/cookie
        DELETE /v1/me
        GET /v1/me/export
        GET /v1/me/notices
        PUT /v1/me/notices/read
        DELETE /v1/sessions/{id}
    """,
    "players, unless closed": "POST /v1/tables/{id}/invitations",
    "staff": """
        GET /v1/operator/headcount
        GET /v1/operator/members
        POST /v1/operator/names/{player}/remove
        GET /v1/operator/reports
        DELETE /v1/operator/reports/{message}
        GET /v1/operator/role
        PUT /v1/operator/silenced/{player}
        DELETE /v1/operator/silenced/{player}
        GET /v1/operator/tables/{id}
        GET /v1/players/{id}
        POST /v1/players/{id}/ban
        POST /v1/players/{id}/unban
        DELETE /v1/tables/{id}/chat/{message}
        POST /v1/tables/{id}/commands (close)
        POST /v1/tables/{id}/commands (unlist)
        PUT /v1/tables/{id}/silenced/{player}
        DELETE /v1/tables/{id}/silenced/{player}
    """,
    "operator": """
        GET /metrics
        GET /v1/operator/activity
        GET /v1/operator/acts
        GET /v1/operator/announcements
        POST /v1/operator/announcements
        DELETE /v1/operator/announcements/{id}
        POST /v1/operator/annulments
        GET /v1/operator/health
        GET /v1/operator/invitations
        POST /v1/operator/invitations
        DELETE /v1/operator/invitations/{id}
        GET /v1/operator/moderators
        PUT /v1/operator/moderators/{player}
        DELETE /v1/operator/moderators/{player}
        GET /v1/operator/search
        GET /v1/operator/tables
        DELETE /v1/players/{id}
        POST /v1/players/{id}/adjustments
        POST /v1/players/{id}/grants
        POST /v1/players/{id}/reset
        POST /v1/players/{id}/revoke
        GET /v1/players/{id}/statement
        POST /v1/tables/{id}/commands (pause)
        POST /v1/tables/{id}/commands (void)
        POST /v1/tournaments/{id}/commands (cancel)
        POST /v1/tournaments/{id}/commands (disqualify)
    """,
}
ROWS = [(row.strip(), group) for group, rows in ACCESS.items() for row in rows.strip().splitlines()]

BODIES = {
    "name": lambda scene: {"name": token_hex(6)},
    "invitation": lambda scene: {"name": token_hex(6), "invitation": scene.invitation},
    "sit": lambda scene: {"type": "sit", "buy_in": 100},
    "disqualify": lambda scene: {"type": "disqualify", "player": scene.other},
    **{
        word: lambda _, word=word: {"type": word}
        for word in ("cancel", "close", "join", "pause", "unlist", "void")
    },
}
REQUIRED_QUERIES = {"game": "1", "prefix": "0" * 8}


class Scene(Routes):
    """The callers, and another member with a table, a message and a tournament for them to act on."""

    async def gather_callers(self):
        self.tokens = {"stranger": None, "operator": OPERATOR_TOKEN}
        ids = {}
        for role in ("member", "moderator", "banned"):
            wallet, self.tokens[role] = await players.register(self.context, token_hex(6))
            ids[role] = wallet.id
        self.tokens["forger"] = f"{ids['member']}.{token_hex(16)}"
        await moderators.set_moderator(self.context, ids["moderator"], True)
        await self.post(f"/v1/players/{ids['banned']}/ban", {})

    async def set_up(self):
        wallet, token = await players.register(self.context, token_hex(6))
        self.other, settings = wallet.id, {"game": "videtwolle"}
        self.table = await self._made("/v1/tables", settings, token)
        self.message = await self._made(f"/v1/tables/{self.table}/chat", {"text": "Hello"}, token)
        self.tournament = await self._made("/v1/tournaments", settings | {"format": "swiss"}, token)
        self.invitation = await self._made("/v1/operator/invitations", {}, OPERATOR_TOKEN, "code")

    async def _made(self, path, body, token, field="id"):
        reply = await self.request("POST", path, body, token=token)
        assert reply.status_code == 201, reply.text
        return reply.json()[field]

    async def status(self, row, role):
        method, template, word = re.fullmatch(r"(\w+) (\S+)(?: \((\w+)\))?", row).groups()
        path, token = self._path(template), self.tokens[role]
        if method == "SOCKET":
            return await self._open_socket(path, token)
        operation = self.app.openapi()["paths"].get(template, {}).get(method.lower(), {})
        required = [
            one["name"] for one in operation.get("parameters", ()) if one["in"] == "query" and one["required"]
        ]
        query = {
            name: "vswp" if template == "/v1/leaderboard" else REQUIRED_QUERIES[name] for name in required
        }
        body = BODIES[word](self) if word else None
        return (await self.request(method, path, body, token=token, **query)).status_code

    def _path(self, template):
        owners = {"players": self.other, "tables": self.table, "tournaments": self.tournament}
        path = re.sub(r"(\w+)/\{id\}", lambda found: f"{found[1]}/{owners.get(found[1], '1')}", template)
        file = "look.js" if "look" in path else "icon.svg"
        return path.format(
            player=self.other, message=self.message, game="vswp", number=1, path=file, name="View"
        )

    async def _open_socket(self, path, token):
        """The status of the refusal that answers a hello, or 200 if any other frame does."""
        incoming, outgoing = asyncio.Queue(), asyncio.Queue()
        incoming.put_nowait({"type": "websocket.connect"})
        incoming.put_nowait(
            {"type": "websocket.receive", "text": json.dumps({"type": "hello", "token": token})}
        )
        scope = {
            "type": "websocket",
            "path": path,
            "query_string": b"",
            "headers": [],
            "client": ("127.0.0.1", 1),
        }
        async with asyncio.timeout(PATIENCE_S), asyncio.TaskGroup() as tasks:
            tasks.create_task(self.app(scope, incoming.get, outgoing.put))
            assert (await outgoing.get())["type"] == "websocket.accept"
            frame = json.loads((await outgoing.get())["text"])
            incoming.put_nowait({"type": "websocket.disconnect", "code": 1000})
        return frame["status"] if frame["type"] == "refused" else 200


async def test_every_route_has_a_row(cluster):
    games = "|".join(game.id for game in registry.games())
    served = {
        f"{method} {re.sub(f'/games/({games})/', '/games/{game}/', found.path_format)}"
        for found in iter_route_contexts(Routes(cluster).app.routes)
        for method in (["SOCKET"] if isinstance(found.route, APIWebSocketRoute) else found.methods or ["GET"])
        if method != "HEAD"
    }
    assert {row.partition(" (")[0] for row, _ in ROWS} == served
    assert len(dict(ROWS)) == len(ROWS)


@pytest.mark.parametrize("mode", MODES)
async def test_each_route_lets_in_exactly_its_group(cluster, mode):
    scene, wrong = Scene(cluster, registration=mode, rate_limits="off"), []
    await scene.gather_callers()
    await scene.set_up()
    for row, group in ROWS:
        for role in sorted(EVERYONE):
            status, may = await scene.status(row, role), role in GROUPS[group][MODES.index(mode)]
            if status in (405, 500) or may == (status in (401, 403)):
                wrong.append(f"{row}: the {role} got {status}")
            if status < 300 and not row.startswith(("GET", "SOCKET")):
                await (scene.gather_callers() if row == "DELETE /v1/me" else scene.set_up())
    assert not wrong, "\n".join(wrong)


async def test_a_clubs_openapi_document_says_which_routes_need_a_token(cluster):
    paths = Routes(cluster, registration="closed").app.openapi()["paths"]
    for row, group in ROWS:
        method, path = row.split()[:2]
        if operation := paths.get(path, {}).get(method.lower()):
            needs_token = operation.get("security") == [{"token": []}] and "401" in operation["responses"]
            assert needs_token != group.startswith("anyone"), row
