"""The seed, the players' entropy, shuffles and lots, in words."""

from collections.abc import Iterator, Sequence

from engine.game import DeckShuffled
from engine.story import Line, Who, cards, duration, listed, moment, phrase, say
from engine.table import events as e
from engine.table.state import Table
from engine.table.values import Seat, last_to_add_entropy

FairnessEvent = (
    e.SeedCommitted | e.EntropySet | e.EntropyCommitted | e.EntropyRevealed | e.DealLocked | e.RevealExtended
    | e.CommitmentsAwaited | e.CommitmentWaitExtended | e.CommitmentsMissed | DeckShuffled | e.LotDrawn
)  # fmt: skip


def tell(_table: Table, event: FairnessEvent, who: Who) -> Line:
    match event:
        case e.SeedCommitted(game, commitment):
            return say("fairness", "The service commits to the seed of game {}: {}.", game, commitment)
        case e.EntropySet(seat, entropy, deferred):
            deals = "after the locked one" if deferred else "to come"
            return say("fairness", '{} adds the entropy "{}" to the deals {}.', who(seat), entropy, deals)
        case e.EntropyCommitted(seat, commitment):
            return say("fairness", "{} commits to entropy: {}.", who(seat), commitment)
        case e.CommitmentsAwaited(seats, deadline):
            template = "The next deal waits for {} to commit to entropy, until {}."
            return say("fairness", template, listed(map(who, seats)), moment(deadline))
        case e.CommitmentWaitExtended(gap_from, gap_to, deadline):
            template = "The service was out of reach for {}, so the next deal waits for commitments until {}."
            return say("clock", template, duration(gap_to - gap_from), moment(deadline))
        case e.CommitmentsMissed(seats):
            return say("clock", "The next deal stops waiting for entropy from {}.", listed(map(who, seats)))
        case e.DealLocked(game, _, committed, deadline):
            template = "The deal of game {} is locked, and waits for {} to reveal, until {}."
            return say("fairness", template, game, listed(map(who, committed)), moment(deadline))
        case e.EntropyRevealed(seat, entropy):
            return say("fairness", '{} reveals the entropy "{}".', who(seat), entropy)
        case e.RevealExtended(gap_from, gap_to, deadline):
            template = "The service was out of reach for {}, so the locked deal waits until {}."
            return say("clock", template, duration(gap_to - gap_from), moment(deadline))
        case DeckShuffled(_, size, deck):
            order = phrase(", top first: {}", cards(*deck.cards)) if deck else ()
            return say("fairness", "The seed shuffles {} cards{}.", size, order)
        case e.LotDrawn(_, among, drawn):
            return say("fairness", "The seed draws {} by lot, from 0 to {}.", drawn, among - 1)


def sources_of_the_deal(event: e.GameStarted, seats: Sequence[Seat], who: Who) -> Iterator[Line]:
    """Says whose randomness went into a game's deal. `seats` are those that were dealt in."""
    fresh = listed(who(seat.seat) for seat in seats if seat.entropy_seq > event.seed_seq)
    seed = f", {event.secret.seed}," if event.secret else ""
    template = "Its seed{} was committed to at record {}, and {} added entropy after that."
    yield say("fairness", template, seed, event.seed_seq, fresh or "nobody")
    if event.revealed:
        revealed = listed(who(seat.seat) for seat in seats if seat.seat in event.revealed)
        yield say("fairness", "The deal was locked, and then took the reveal of {}.", revealed)
    else:
        last = last_to_add_entropy(seats, event.seed_seq)
        whose = phrase("{}'s entropy", who(last.seat)) if last else "the service's seed"
        yield say("fairness", "No reveal went into the deal, and {} came last.", whose)
    if event.missed:
        missed = listed(who(seat.seat) for seat in seats if seat.seat in event.missed)
        yield say("clock", "The cards are dealt without the entropy that {} had committed to.", missed)
