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
    return {"Host": origin.partition("://")[2], "Origin": origin}


def cookie_in(reply):
    [cookie] = SimpleCookie(reply.headers["set-cookie"]).values()
    return cookie


def browser_of(player, origin=LAN):
    """The headers of a page whose browser has this player's cookie."""
    cookie = cookie_in(player.call("PUT", "/v1/cookie", headers=from_page(origin)))
    return from_page(origin) | {"Cookie": f"{cookie.key}={cookie.value}"}


def without(headers, *names):
    return {name: value for name, value in headers.items() if name not in names}


def kept_token(client, headers):
    return client.call("POST", "/v1/cookie/renewal", headers=headers).json()["token"]


@pytest.mark.parametrize("origin", [LAN, HTTPS])
def test_the_cookie_is_hidden_from_scripts_and_each_visit_renews_it(anyone, ann, origin):
    renewal = anyone.call("POST", "/v1/cookie/renewal", headers=browser_of(ann, origin))
    cookie = cookie_in(renewal)
    assert renewal.json() == {"token": ann.token}
    assert (cookie["httponly"], cookie["samesite"], int(cookie["max-age"])) == (True, "strict", 400 * 86_400)
    assert bool(cookie["secure"]) == cookie.key.startswith("__Host-") == (origin == HTTPS)


def test_signing_up_or_in_sets_no_cookie(anyone):
    body = {"name": token_hex(6), "password": "correct horse"}
    for path in ("/v1/players", "/v1/sessions"):
        assert "set-cookie" not in anyone.call("POST", path, json=body, headers=from_page()).headers


def test_the_cookie_signs_no_request_or_socket_in(anyone, ann):
    table, page = ann.create("videtwolle"), browser_of(ann)
    with refused(401, "unauthorized"):
        anyone.call("POST", "/v1/sessions/link", headers=page)
    with anyone.socket(table, without(page, "Host")) as socket:
        socket.send("hello")
        assert socket.receive("update")["view"]["you"] is None


def test_a_page_deletes_only_the_cookie_of_the_player_whom_it_shows(ann, bob):
    page = browser_of(ann)
    assert "set-cookie" not in bob.call("DELETE", "/v1/cookie", headers=page).headers
    assert cookie_in(ann.call("DELETE", "/v1/cookie", headers=page))["max-age"] == "0"


def test_the_cookie_ends_with_its_session(anyone, ann):
    page = browser_of(ann)
    ann.call("DELETE", "/v1/sessions/current")
    assert kept_token(anyone, page) is None


@pytest.mark.parametrize("origin", [*FOREIGN, None])
def test_another_origin_cannot_read_set_or_delete_the_cookie(ann, origin):
    page = browser_of(ann) | {"Origin": origin} if origin else without(browser_of(ann), "Origin")
    if origin and origin.startswith("https"):
        page["Sec-Fetch-Site"] = "same-site"
    for method, path in (("PUT", ""), ("DELETE", ""), ("POST", "/renewal")):
        with refused(403, "foreign_page"):
            ann.call(method, f"/v1/cookie{path}", headers=page)


def test_over_https_a_proxy_may_change_the_host(anyone, ann):
    page = browser_of(ann, HTTPS) | {"Host": "upstream", "Sec-Fetch-Site": "same-origin"}
    assert kept_token(anyone, page) == ann.token


def test_a_service_on_another_port_does_not_take_the_cookie_for_its_own(anyone, ann):
    assert kept_token(anyone, browser_of(ann) | from_page("http://cards.lan:8001")) is None
