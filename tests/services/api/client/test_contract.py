"""The library's methods, against the OpenAPI document."""

import inspect
import re

import pytest
from croupier_client import AsyncClient, AsyncTable, Client, Table, client, types
from croupier_client.journal import checker, following

RELEASED_TYPES = """
    Accepted AdjustmentEntry AnnulmentEntry Challenge Club Command Criterion Entered Entrant Feed Finisher
    Format GameEntry GameOffer GameResult Item JournalPage Leader Level Lock MatchView Me Message
    NamelessEntrant NewInvitation NewTournament NextDeal Notice OpenQuestion OpenRematch OpenSession
    Participant Party PauseRequestView PauseView Placing Played Player Profile Proofs ProposalOutlook Rating
    RatingChange Record Rematch RestoreEntry Result Rewind RoundView SeatView Secret Seek Settings SignedIn
    Stage Status Story StoryLine Terms TournamentEntry TournamentSummary TournamentView Turn View You
"""
NOT_FOR_PLAYERS = (
    r"/operator|/players/\{\}(/(ban|unban|grants|adjustments|reset|revoke|statement))?$|/rules/|^/docs|/(healthz|readyz|metrics)?$"
    r"|/openapi.json|^/v1/cookie|^/v1/sessions/openid/|/journal/(checkpoint|key|tile)"
)


def test_every_type_that_has_been_released_is_still_there():
    assert [name for name in RELEASED_TYPES.split() if not hasattr(types, name)] == []


def test_every_route_for_players_has_a_method_and_no_method_lacks_a_route(anyone):
    paths = {re.sub(r"\{\w+\}|(?<=^/v1/games/)\w+", "{}", path) for path in anyone.contract.document["paths"]}
    for_players = {path for path in paths if not re.search(NOT_FOR_PLAYERS, path)}
    used = set(re.findall(r'"(/v1/[^"]*)"', "".join(map(inspect.getsource, (client, checker, following)))))
    assert used - {"/v1/me/live"} == for_players - {"/.well-known/jwks.json"}


@pytest.mark.parametrize(("blocking", "awaited"), [(Client, AsyncClient), (Table, AsyncTable)])
def test_the_synchronous_face_has_all_that_the_other_has(blocking, awaited):
    def public(kind):
        methods = {
            name: getattr(kind, name) for name in dir(kind) if not name.startswith("_") and name != "view"
        }
        return {
            name: callable(one) and list(inspect.signature(one).parameters) for name, one in methods.items()
        }

    assert public(blocking) == public(awaited)
