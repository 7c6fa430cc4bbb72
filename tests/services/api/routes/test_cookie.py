"""The cookie that keeps a browser's login, which no other page may use or set."""

from http.cookies import SimpleCookie
from secrets import token_hex

import pytest

from tests.client import refused

LAN = "http://cards.lan:8000"
HTTPS = "https://cards.example"
FOREIGN = ["http://cards.lan:8001", "http://chat.cards.lan:8000", "https://cards.lan:8000", "null"]


def from_page(origin=LAN):
    """What a browser sends with a POST from our page, on plain HTTP."""
    return {"Host": origin.partition("://")[2], "Origin": origin, "Croupier-Page": origin}


def cookie_in(reply):
    [cookie] = SimpleCookie(reply.headers["set-cookie"]).values()
    return cookie


def browser_of(player, origin=LAN):
    """The headers of a page that is signed in by its cookie."""
    cookie = cookie_in(player.call("PUT", "/v1/cookie", headers=from_page(origin)))
    return from_page(origin) | {"Cookie": f"{cookie.key}={cookie.value}", "Croupier-Player": player.id}


def without(headers, *names):
    return {name: value for name, value in headers.items() if name not in names}


def whose(client, headers):
    return client.call("GET", "/v1/me", headers=headers).json()["id"]


@pytest.mark.parametrize("origin", [LAN, HTTPS])
def test_the_cookie_is_hidden_from_scripts_and_each_visit_renews_it(anyone, ann, origin):
    renewal = anyone.call("POST", "/v1/cookie/renewal", headers=browser_of(ann, origin))
    cookie = cookie_in(renewal)
    assert renewal.json() == {"player": ann.id}
    assert (cookie["httponly"], cookie["samesite"], int(cookie["max-age"])) == (True, "strict", 400 * 86_400)
    assert bool(cookie["secure"]) == cookie.key.startswith("__Host-") == (origin == HTTPS)


def test_signing_up_or_in_sets_no_cookie(anyone):
    body = {"name": token_hex(6), "password": "correct horse"}
    for path in ("/v1/players", "/v1/sessions"):
        assert "set-cookie" not in anyone.call("POST", path, json=body, headers=from_page()).headers


def test_the_cookie_signs_in_only_the_player_whom_the_page_names(anyone, ann, bob):
    page = browser_of(ann)
    assert whose(anyone, page) == whose(anyone, without(page, "Origin")) == ann.id
    for headers in (without(page, "Croupier-Player"), page | {"Croupier-Player": bob.id}):
        with refused(401, "unauthorized"):
            whose(anyone, headers)
        assert "set-cookie" not in anyone.call("DELETE", "/v1/cookie", headers=headers).headers
    assert cookie_in(anyone.call("DELETE", "/v1/cookie", headers=page))["max-age"] == "0"


def test_a_bearer_token_wins_over_the_cookie_even_if_it_is_wrong(anyone, ann, bob):
    assert whose(bob, browser_of(ann)) == bob.id
    with refused(401, "unauthorized"):
        whose(anyone, browser_of(ann) | {"Authorization": "Bearer wrong"})


def test_the_cookie_ends_with_its_session(anyone, ann):
    page = browser_of(ann)
    anyone.call("DELETE", "/v1/sessions/current", headers=page)
    assert anyone.call("POST", "/v1/cookie/renewal", headers=page).json() == {"player": None}


@pytest.mark.parametrize("origin", FOREIGN)
def test_another_origin_cannot_use_or_set_the_cookie_whatever_headers_it_may_send(anyone, ann, bob, origin):
    ours = browser_of(ann)
    for claimed in (LAN, origin):
        page = ours | {"Origin": origin, "Croupier-Page": claimed}
        if origin.startswith("https"):
            page["Sec-Fetch-Site"] = "same-site"
        with refused(403, "foreign_page"):
            whose(anyone, page)
        for caller, method, path in ((bob, "PUT", ""), (anyone, "DELETE", ""), (anyone, "POST", "/renewal")):
            with refused(403, "foreign_page"):
                caller.call(method, f"/v1/cookie{path}", headers=page)


def test_a_form_or_a_link_carries_the_cookie_to_no_effect(anyone, ann):
    bare = without(browser_of(ann), "Croupier-Page", "Croupier-Player", "Origin")
    with refused(401, "unauthorized"):
        anyone.call("POST", "/v1/sessions/link", headers=bare)
    with refused(403, "foreign_page"):
        anyone.call("POST", "/v1/cookie/renewal", headers=bare)


def test_over_https_a_proxy_may_change_the_host(anyone, ann):
    page = browser_of(ann, HTTPS) | {"Host": "upstream", "Sec-Fetch-Site": "same-origin"}
    assert whose(anyone, page) == ann.id


def test_a_service_on_another_port_does_not_take_the_cookie_for_its_own(anyone, ann):
    with refused(401, "unauthorized"):
        whose(anyone, browser_of(ann) | from_page("http://cards.lan:8001"))


def test_a_socket_is_signed_in_by_the_cookie_only_from_our_page_and_as_the_named_player(anyone, ann, bob):
    table, cookie = ann.create("videtwolle"), {"Cookie": browser_of(ann)["Cookie"]}
    with anyone.socket(table, cookie | {"Origin": LAN}) as socket:
        socket.send("hello", player=ann.id)
        socket.receive("update")
        socket.play("sit", buy_in=500)
    assert ann.view(table)["you"]["seat"] == 0
    with anyone.socket(table, cookie | {"Origin": LAN}) as socket:
        socket.send("hello")
        assert socket.receive("update")["view"]["you"] is None
    strangers = [({"Origin": origin}, ann) for origin in FOREIGN]
    for origin, player in (*strangers, ({}, ann), ({"Origin": LAN}, bob)):
        for address in (table, None):
            with anyone.socket(address, cookie | origin) as socket:
                socket.send("hello", player=player.id)
                with refused(401, "unauthorized"):
                    socket.receive("update")
