"""What a table's creator chooses."""

from typing import Annotated

from msgspec import Meta, json

from engine.game import GameOptions
from engine.messages import MAX_ISK
from engine.vswp.add_ons import PRESETS, AddOn, deck_with
from engine.vswp.cards import Deck

MAX_CHIPS = 10**9


class Options(GameOptions, frozen=True):
    stake: Annotated[
        int, Meta(ge=0, le=MAX_ISK, title="Stake", description="ISK that each player pays into Escrow")
    ] = 100
    chips: Annotated[
        int, Meta(ge=1, le=MAX_CHIPS, title="Chips", description="Chips that each player starts with")
    ] = 10_000
    min_bet: Annotated[
        int, Meta(ge=1, le=MAX_CHIPS, title="Minimum bet", description="The smallest opening bet")
    ] = 10
    ante: Annotated[
        int, Meta(ge=0, le=MAX_CHIPS, title="Ante", description="Chips from each player, each hand")
    ] = 0
    max_hands: Annotated[
        int, Meta(ge=1, le=10_000, title="Hands", description="After this many hands, most chips wins")
    ] = 1000
    jokers: Annotated[bool, Meta(title="Jokers", description="Add the two Jokers")] = False
    rainy: Annotated[bool, Meta(title="Rainy day", description="Rain changes the order of play")] = False
    utc_offset_minutes: Annotated[
        int,
        Meta(
            ge=-14 * 60, le=14 * 60, title="Minutes from UTC", description="Table time, for the Tuesday rule"
        ),
    ] = 0
    cricket: Annotated[bool, Meta(title="Cricket", description="The Knave of Clubs lets players bowl")] = (
        False
    )
    add_ons: Annotated[
        tuple[AddOn, ...],
        Meta(max_length=12, title="Add-on decks", description="Each a preset's name, or a list of cards"),
        Meta(extra_json_schema={"x-presets": json.decode(json.encode(PRESETS))}),
    ] = ()

    def __post_init__(self) -> None:
        general_deck(self)  # raises if the decks can't be played together


def general_deck(options: Options) -> Deck:
    return deck_with(options.jokers, options.add_ons)
