"""The common shapes of a flood."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import cycle

from msgspec.json import encode

from benchmarks.flood.load import Flood, request
from benchmarks.flood.scene import Scene


def gets(scene: Scene, route: str, what: str, paths: Iterable[str], players: int = 20) -> Flood:
    """A flood of GETs. Several players share it, so that only their address's limits apply."""
    asked, tokens = list(paths), cycle(token for _, token in scene.players[:players])
    return Flood(f"GET {route}", what, [[request("GET", path, next(tokens))] for path in asked * players])


def unread(flood: Flood) -> Flood:
    return replace(flood, what=f"{flood.what}, never read", reads=False)


def from_each_player(
    scene: Scene, route: str, what: str = "", body: Callable[[int], object] = lambda _: None, **parts: str
) -> Flood:
    """A flood in which each player sends the request, with a body made from their number."""
    usual = {"id": scene.chatty, "player": scene.players[0][0], "message": "0"}
    method, path = route.format(**usual | parts).split()
    scripts = [
        [request(method, path, token, b"" if body(number) is None else encode(body(number)))]
        for number, (_, token) in enumerate(scene.players)
    ]
    return Flood(route, what, scripts)
