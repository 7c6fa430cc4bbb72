"""The API reference that the service serves."""

import re
from copy import deepcopy

import pytest

from services.web.reference import Reference
from tests.services.in_process import Routes


@pytest.mark.anyio
async def test_a_stranger_at_a_club_can_reach_every_route_and_type_with_no_script(cluster):
    routes = Routes(cluster, registration="closed")
    pages, waiting = {}, {"/docs"}
    while waiting:
        reply = await routes.request("GET", path := waiting.pop(), token=None)
        assert (reply.status_code, "<script" in reply.text) == (200, False), path
        assert reply.headers["Content-Security-Policy"].startswith("default-src 'none'")
        pages[path] = reply.text
        waiting |= set(re.findall(r'href="(/docs[^"#]*)', reply.text)) - pages.keys()
    links = set(re.findall(r'(?:href|src)="([^"]*)"', "".join(pages.values())))
    assert [link for link in links if not re.match(r"#|/(docs|static/|openapi\.json$|$)", link)] == []
    places = [link.split("#") for link in links if re.match("/docs.*#", link)]
    assert [place for path, place in places if f'id="{place}"' not in pages[path]] == []
    document = routes.app.openapi()
    operations = [one for path in document["paths"].values() for one in path.values()]
    assert {one["operationId"] for one in operations} <= {place for _, place in places}
    assert len(pages) == 1 + len({one["tags"][0] for one in operations}) + len(
        document["components"]["schemas"]
    )
    assert await routes.refusal("GET", "/docs/Nothing", token=None) == (404, "not_found")


def test_markup_in_a_games_docstring_stays_text(anyone):
    document = deepcopy(anyone.contract.document)
    build = document["components"]["schemas"]["Build"]
    build["description"] = build["properties"]["type"]["description"] = "Pay <b>less</b> than `a<b`"
    assert (
        Reference(document).page("Build").count("Pay &lt;b&gt;less&lt;/b&gt; than <code>a&lt;b</code>") == 2
    )
