"""The rule book's events in words."""

from engine.story import Line, PlayerPart, Who, moment, say, spelled_out
from engine.table.house_rules import events as b
from engine.table.house_rules.values import Question
from engine.table.state import Table

_LONGEST_CHANGE = 300  # characters; a whole deck is better read in the record


def tell(table: Table, event: b.HouseRulesEvent, who: Who) -> Line:
    book = table.book
    match event:
        case b.RulesProposed(proposal):
            change = spelled_out(proposal.options)
            change = change if len(change) <= _LONGEST_CHANGE else f"{change[:_LONGEST_CHANGE]}..."
            template = "{} makes proposal {}, from game {}: {}."
            return say("table", template, who(proposal.seat), proposal.id, proposal.from_game, change)
        case b.ProposalWithdrawn(id):
            return say("table", "Proposal {} is withdrawn.", id)
        case b.ProposalDisputed(id, seat):
            return say("table", "{} disputes proposal {}.", who(seat), id)
        case b.DisputeWithdrawn(id, seat):
            return say("table", "{} no longer disputes proposal {}.", who(seat), id)
        case b.ProposalAdopted(id):
            return say("table", "Proposal {} is adopted.", id)
        case b.StartHeld():
            return say("table", "The first game waits until the rules are settled.")
        case b.DealerNamed(None):
            return say("table", "The table does without a Dealer.")
        case b.DealerNamed(dealer) if dealer:
            return say("table", "{} is named Dealer.", PlayerPart(dealer.name, None))
        case b.DealerAsked(question):
            return say("table", "The Dealer is asked: {}", question.query.text)
        case b.DealerRuled(id, answer, by_default):
            how = "With no ruling, the default stands" if by_default else "The Dealer rules"
            return say(
                "table", "{}. {} {}.", how, book.question(id).query.text, _answer(book.question(id), answer)
            )
        case b.RulingExtended(deadline=deadline):
            return say("clock", "After an outage, the Dealer has until {}.", moment(deadline))
    raise ValueError(f"{event.TYPE} is no event of the rule book")


def _answer(question: Question, answer: int) -> str:
    return ("No", "Yes")[bool(answer)] if question.query.most == 1 else f"{answer:,}"
