"""The events of house rules, in words."""

from engine.story import Line, Phrase, moment, phrase, say
from engine.table.house_rules import events as b
from engine.table.house_rules import merging
from engine.table.house_rules.values import Proposal, Question
from engine.table.state import Table
from engine.table.words import option_words
from engine.table.words.cast import Cast


def tell(table: Table, event: b.HouseRulesEvent, who: Cast) -> Line:
    book = table.book

    def proposal_of(id: int) -> Phrase:
        proposal = book.proposal(id)
        return phrase("{}'s proposal ({})", who(proposal.seat), change(table, proposal))

    def asked(question: Question) -> Phrase:
        if question.proposal is not None:
            return phrase("Does {} stand?", proposal_of(question.proposal))
        seat = question.query.seat  # whose sitter may have left while the game's question was open
        return phrase(
            "{}{}", phrase("For {}: ", who(seat)) if seat in table.seats else (), question.query.text
        )

    match event:
        case b.RulesProposed(proposal):
            words = change(table, proposal)
            return say(
                "table", "{} proposes, from game {}: {}.", who(proposal.seat), proposal.from_game, words
            )
        case b.ProposalWithdrawn(id):
            return say("table", "{} is withdrawn.", proposal_of(id))
        case b.ProposalAccepted(id, seat):
            return say("table", "{} accepts {}.", who(seat), proposal_of(id))
        case b.ProposalDisputed(id, seat):
            return say("table", "{} disputes {}.", who(seat), proposal_of(id))
        case b.DisputeWithdrawn(id, seat):
            return say("table", "{} no longer disputes {}.", who(seat), proposal_of(id))
        case b.ProposalAdopted(id, merged):
            total = merged and f", which makes {option_words.in_words(table.rules, merged)}"
            return say("table", "{} is adopted{}.", proposal_of(id), total or "")
        case b.ProposalLapsed(id):
            return say("table", "{} lapses, as it clashes with rules adopted before it.", proposal_of(id))
        case b.StartHeld():
            return say("table", "The first game waits until the rules are settled.")
        case b.DealerNamed(None):
            return say("table", "The table does without a Dealer.")
        case b.DealerNamed(dealer) if dealer:
            return say("table", "{} is named Dealer.", who.player(dealer.player, dealer.name))
        case b.DealerAsked(question):
            return say("table", "The Dealer is asked. {}", asked(question))
        case b.DealerRuled(id, answer, by_default):
            how = "With no ruling, the default stands" if by_default else "The Dealer rules"
            return say(
                "table", "{}. {} {}.", how, asked(book.question(id)), _answer(book.question(id), answer)
            )
        case b.RulingExtended(deadline=deadline):
            return say("clock", "After an outage, the Dealer has until {}.", moment(deadline))
    raise ValueError(f"{event.TYPE} is no event of the rule book")


def change(table: Table, proposal: Proposal) -> str:
    """A proposal as the change that it makes to the options in force."""
    now = table.settings.options
    changes = {
        name: option_words.difference(now.get(name, new), new) for name, new in proposal.options.items()
    }
    lists = {
        name: option_words.ListChange(merging.added(proposal, name), proposal.drops.get(name, []))
        for name in merging.additive(table) & proposal.options.keys()
    }
    return option_words.in_words(table.rules, changes | lists)


def _answer(question: Question, answer: int) -> str:
    return ("No", "Yes")[bool(answer)] if question.query.most == 1 else f"{answer:,}"
