"""The generated pages say what the types say."""

import json
import subprocess
import sys

from docs import generate_records
from engine import wallet
from engine.messages import Event, Order
from engine.table.hosting import registry
from engine.wallet import commands, deciding
from engine.wallet.events import PlayerRenamed
from services.platform.commit import codec
from tests.docs.pages import DOCS, as_documented, entries, reference


def test_the_generated_pages_and_types_are_up_to_date():
    # In a process of its own, since the document would include any game that another test had registered.
    command = [sys.executable, "-m", "docs.generate", "--check"]
    done = subprocess.run(command, cwd=DOCS.parent, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_it_has_every_game_that_we_ship():
    ours = {game.id for game in registry.games() if registry.module(game.id).startswith("engine.")}
    assert {game.id for game in generate_records.GAMES} == ours


def test_every_record_says_what_it_means():
    kinds = [kind for section in generate_records.sections() for kind in section.kinds]
    assert [kind.TYPE for kind in kinds if issubclass(kind, Event) and not kind.__doc__] == []


def test_no_value_shares_its_anchor_with_another_heading():
    names = [name.lower() for section in reference().values() for name in section]
    values = entries(*(title for title in reference() if title.endswith(" values")))
    assert [name for name in values if names.count(name.lower()) > 1] == []


def test_a_wallets_records_are_as_the_page_says():
    opened = deciding.create("ann", "ab" * 32, 1000, now=5)
    state, events = opened.state, list(opened.events)
    for command in (
        *(commands.SendBuyIn(transfer, "t1", 10, {"type": "sit", "buy_in": 10}, True) for transfer in "abc"),
        commands.ConcludeBuyIn("a", accepted=True),
        commands.ConcludeBuyIn("b", accepted=False),
        commands.Receive("t1.9", "t1", 5, False),
        commands.MendTransfer("t1.9", "t1", False, -5, 0, 1),
        *(commands.ReplaceToken("cd" * 32), commands.Ban(until=7)),
        *(commands.ConfirmBan({"table:t1": 9}), commands.Unban()),
        *(commands.DeclareBot(), commands.Adjust(-1, "a test")),
        *(commands.Grant(1, id=str(number)) for number in range(50)),
        *(commands.Erase(), commands.ConfirmErasure({"table:t1": 12})),
    ):
        decision = wallet.decide(state, Order("ann", command), 6)
        state, events = decision.state, events + decision.events
    events.append(PlayerRenamed("Anne"))  # only earlier releases wrote it
    guest = deciding.create("bob", "ab" * 32, 1000, now=5, is_guest=True).state
    for command in commands.KeepGuest(), commands.ExpireGuest():
        events += wallet.decide(guest, Order("bob", command), 5 + deciding.GUEST_LASTS_MS).events
    documented = entries("Wallet records") | {"commanded": entries("Table records")["commanded"]}
    for event in events:
        data, secret = codec.parts(event)
        sealed = {"seal": "", "secret": {"data": json.loads(secret)}} if secret else {}
        as_documented({"data": json.loads(data), **sealed}, documented[event.TYPE])
    assert {event.TYPE for event in events} == documented.keys()
