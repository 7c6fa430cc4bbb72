"""Floods of the routes for a club's members and staff, and for other ways of signing in."""

from collections.abc import Iterator
from functools import partial

from benchmarks.flood.load import Flood
from benchmarks.flood.scene import LONGEST_MESSAGE, PASSWORD, Scene
from benchmarks.flood.shapes import from_each_player, gets, unread

_FOR_STAFF = (
    *(f"GET /v1/operator/{name}" for name in ("activity", "acts", "announcements", "headcount")),
    *(f"GET /v1/operator/{name}" for name in ("invitations", "members", "moderators", "role")),
    *(f"POST /v1/operator/{name}" for name in ("announcements", "annulments", "invitations")),
    *(f"DELETE /v1/operator/{name}" for name in ("announcements/{id}", "invitations/{id}")),
    *(f"{method} /v1/operator/moderators/{{player}}" for method in ("PUT", "DELETE")),
    "POST /v1/operator/names/{player}/remove",
    "POST /v1/players/{id}/adjustments",
    "POST /v1/players/{id}/reset",
    "DELETE /v1/players/{id}",
)


def floods(scene: Scene) -> Iterator[Flood]:
    sent, first = partial(from_each_player, scene), scene.players[0][0]
    for route in _FOR_STAFF:
        yield sent(route, "by players who aren't staff", id=first)
    yield from map(sent, ("GET /v1/club", "PUT /v1/cookie", "DELETE /v1/cookie", "POST /v1/cookie/renewal"))
    yield sent("POST /v1/sessions/reset", "guesses", lambda n: {"code": f"{first}.{n}", "password": PASSWORD})
    trip = {"secret": "s" * 32, "redirect_uri": "http://here/"}
    yield sent("POST /v1/sessions/openid/start", "no provider", lambda _: trip)
    yield sent("POST /v1/sessions/openid/finish", "no provider", lambda _: trip | {"code": "c", "state": ""})
    yield sent("PUT /v1/me/openid", "no provider", lambda _: {"id_token": "e" * 16_384})
    yield gets(scene, "/v1/me/notices", "full inboxes", ["/v1/me/notices?limit=200"], players=2)
    yield sent("PUT /v1/me/notices/read", "", lambda n: {"through": n})
    yield sent("POST /v1/players/{id}/reports", "", lambda _: {"text": LONGEST_MESSAGE}, id=first)
    yield sent("POST /v1/tables/{id}/invitations")
    export = gets(scene, "/v1/me/export", "the busiest players", ["/v1/me/export"])
    yield from (export, unread(export))
    yield sent("DELETE /v1/me", "600 players")
