"""A dialog or a row that leads to a seat says what the seat will take, and then it takes just that."""

from secrets import token_hex

from tests.browser.visitor import PHONE
from tests.client import Client, seated

SENTENCE = "dialog .buy-in"


def open_from_tile(visitor, name):
    tile = visitor.page.get_by_role("region", name="Vidrasso")
    visitor.press(tile.get_by_role("button", name=name))


def test_play_with_people_follows_the_stake_and_says_when_it_takes_the_whole_wallet(visit, ann):
    seated("videtwolle", ann, buy_in=100, seats=2)
    visitor = visit(player=ann, screen=PHONE)
    open_from_tile(visitor, "Play with people")
    visitor.sees("takes 2,000 ISK of the 9,900 in your wallet", within=SENTENCE)
    visitor.field("Stake").select_option("500")
    visitor.sees("takes all 9,900 ISK in your wallet", within=SENTENCE)
    visitor.confirm("Find a game")
    visitor.sees("Being paired takes all 9,900 ISK in your wallet")
    assert ann.get("/v1/me/seek")["buy_in"] == 9900
    visitor.click("Stop looking")
    visitor.sees("You have stopped looking", within="#toast")


def test_a_buy_in_that_turns_out_otherwise_is_shown_before_it_is_taken(visit, anyone):
    visitor = visit(screen=PHONE)
    open_from_tile(visitor, "Play with people")
    visitor.field("Your name").fill(token_hex(6))
    visitor.field("Stake").select_option("2500")
    visitor.sees("50,000 ISK from your wallet, or all of it if it holds less", within=SENTENCE)
    visitor.confirm("Find a game")
    visitor.sees("Press again if you agree", within="dialog .complaint")
    visitor.sees("takes all 10,000 ISK in your wallet", within=SENTENCE)
    guest = Client(anyone.url, token=visitor.token)
    assert guest.request("GET", "/v1/me/seek").status_code == 404
    visitor.confirm("Find a game")
    visitor.sees("Looking for a game")
    assert guest.get("/v1/me/seek")["buy_in"] == 10_000
    guest.delete("/v1/me/seek")


def test_a_challenge_tells_both_players_and_a_new_table_its_maker(visit, ann, bob):
    desk, phone = visit(player=ann), visit(player=bob, screen=PHONE)
    desk.field("Player's name").fill(bob.name)
    desk.click("Challenge a player")
    desk.field("Buy-in for each").fill("750")
    desk.page.get_by_role("dialog").get_by_label("Game").select_option("vidrasso")
    desk.sees("takes 750 ISK of the 10,000 in your wallet. A game costs 100 ISK.", within=SENTENCE)
    desk.confirm("Challenge")
    desk.sees("If they accept, your seat takes 750 ISK of the 10,000")
    phone.sees("Accepting takes 750 ISK of the 10,000 in your wallet")
    open_from_tile(desk, "Make a table")
    desk.field("Your buy-in").fill("10000")
    desk.sees("Your seat takes all 10,000 ISK in your wallet", within=SENTENCE)
    desk.field("Your buy-in").fill("400")
    desk.confirm("Make the table")
    desk.page.wait_for_url("**/table/*")
    assert ann.balance == 9600
