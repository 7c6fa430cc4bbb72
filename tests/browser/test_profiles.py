"""The other tests rely on these: a visitor inherits nothing from the last, and no error goes unnoticed."""

from tests.browser.profiles import BLANK
from tests.browser.visitor import DESK, PHONE

STATE = "[localStorage.length, sessionStorage.length, innerWidth]"
POST = "([path, body]) => fetch(path, {method: 'POST', body})"


def test_a_profile_that_is_used_again_keeps_nothing_of_its_last_visitor(visit, ann) -> None:
    first = visit(player=ann, screen=PHONE)
    first.sees(ann.name, within=".purse")
    page = first.page
    first.new_tab(BLANK).evaluate("localStorage.kept = 1")
    page.route("**/v1/games*", lambda route: route.abort())
    first.leave()

    second = visit(BLANK)
    assert second.page.context.pages == [page]
    assert (second.token, page.evaluate(STATE)) == (None, [0, 0, DESK["width"]])
    second.go("/").sees("Open tables")


def test_a_profile_whose_clock_was_replaced_is_not_used_again(visit) -> None:
    visitor = visit(BLANK)
    page = visitor.page
    page.clock.install()
    visitor.leave()
    assert page.is_closed()


def test_a_conflict_is_a_complaint_unless_it_is_about_entropy(visit) -> None:
    visitor, path = visit("/rules/videtwolle"), "/v1/tables/any/commands"
    visitor.page.route(f"**{path}", lambda route: route.fulfill(status=409))
    for command, complaints in ("reveal_entropy", 0), ("leave", 1):
        with visitor.page.expect_console_message(lambda message: "status of 409" in message.text):
            visitor.page.evaluate(POST, [path, command])
        assert len(visitor.complaints) == complaints
    visitor.excuse("status of 409")
