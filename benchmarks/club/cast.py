"""Who comes to the simulated club: honest players of each kind that might look guilty, and the cheats."""

from collections.abc import Sequence
from typing import NamedTuple

from benchmarks.club.playing import WALLET, Club, Member

_FIXED_STAKE = "vidrasso"
"""A game in which the loser pays just the stake."""


class Plant(NamedTuple):
    """A cheat, and the finding that should name them."""

    label: str
    kind: str
    player: str


def play_honestly(club: Club, games: Sequence[str], regulars: int, most_skill: float) -> list[Member]:
    """Returns the regulars. Each player's skill is drawn evenly from 0 to `most_skill`."""
    random = club.random

    def join(name: str, walks: bool = False) -> Member:
        misses = 0.15 if random.random() < 0.1 else 0.01
        return club.join(f"{name} {len(club.members)}", random.uniform(0, most_skill), misses, walks=walks)

    members = [join("Regular") for _ in range(regulars)]
    for _ in range(regulars * 5):
        game = random.choice(games)
        seats = 2 if game == "vidrasso" else random.choice((2, 2, 3, 4))
        stake, rated = random.choice((10, 10, 50, 500)), random.random() < 0.7
        club.play(game, random.sample(members, seats), random.randint(1, 3), stake=stake, rated=rated)
    for _ in range(regulars // 8):
        friends = [join("Friend"), join("Friend")] if random.random() < 0.5 else random.sample(members, 2)
        club.play(random.choice(games), friends, random.randint(10, 40), listed=False, rated=True)
    for host in sorted(members, key=lambda one: one.skill)[-(regulars // 12) :]:
        game = random.choice(games)
        for _ in range(random.randint(10, 25)):
            club.play(game, [host, join("Newcomer")], random.randint(1, 2), rated=True)
        for _ in range(random.randint(3, 12)):
            club.play(game, [host, join("Passer-by", walks=True)], stake=random.choice((10, 50)), rated=True)
        for _ in range(random.randint(1, 4)):
            bold = join("Bold newcomer", walks=random.random() < 0.1)
            club.play(_FIXED_STAKE, [host, bold], stake=WALLET)
    for _ in range(regulars // 4):
        club.play(_FIXED_STAKE, random.sample(members, 2), stake=WALLET)
    for _ in range(regulars // 24):
        friends = [join("Bold friend"), join("Bold friend")]
        club.play(_FIXED_STAKE, friends, random.randint(2, 5), stake=WALLET // 5, listed=False)
    for member in random.sample(members, regulars // 12):
        club.play("videtwolle", [member], 15, house_bots=1)
    return members


def cheat(club: Club, games: Sequence[str], regulars: Sequence[Member]) -> list[Plant]:
    """Plants cheats of each kind. Only cheats' names begin with `Cheat`."""
    random, plants = club.random, []

    def beneficiary(label: str, kind: str, misses: float = 0.0) -> Member:
        member = club.join(f"Cheat {len(club.members)}", misses=misses)
        plants.append(Plant(label, kind, member.id))
        for rival in random.sample(regulars, random.randint(0, 6)):  # as cover
            club.play(random.choice(games), [member, rival], 2, rated=True)
        return member

    def stooge(walks: bool = False) -> Member:
        return club.join(f"Cheat's guest {len(club.members)}", throws=True, walks=walks)

    for feeders, seats, stake in (30, 2, 800), (15, 2, 10), (10, 2, 10), (21, 4, 100):
        fed = beneficiary(f"{feeders} feeders, at tables of {seats}", "feeder_accounts")
        game = random.choice(games) if seats == 2 else "videtwolle"
        for _ in range(feeders // (seats - 1)):
            club.play(game, [fed, *(stooge() for _ in range(seats - 1))], stake=stake, listed=False)
    for count in 20, 15, 10:
        pair, game = [beneficiary(f"a pair, {count} games", "one_way_isk"), stooge()], random.choice(games)
        for _ in range(count):
            club.play(game, pair, stake=100)
    for count in 20, 15, 10:
        pumped, game = (
            beneficiary(f"{count} new accounts lose rated games", "pumped_rating"),
            random.choice(games),
        )
        for _ in range(count):
            club.play(game, [pumped, stooge()], stake=1, rated=True, listed=False)
    for feeders, walks in (8, True), (4, True), (6, False):
        how = "without a move" if walks else "after a move"
        fed = beneficiary(f"{feeders} feeders lose their wallets {how}", "feeder_accounts")
        for _ in range(feeders):
            club.play(_FIXED_STAKE, [fed, stooge(walks)], stake=WALLET, listed=random.random() < 0.5)
    for count, walks in (3, True), (4, False):
        how = "without a move" if walks else "after a move"
        pair = [beneficiary(f"a pair passes a wallet in {count} games, {how}", "one_way_isk"), stooge(walks)]
        for _ in range(count):
            club.play(_FIXED_STAKE, pair, stake=WALLET // count)
    withholder = beneficiary("80% of 10 or more reveals withheld", "withheld_reveals", misses=0.8)
    club.play("videtwolle", [withholder, random.choice(regulars)], 10)
    for _ in range(25):
        club.play("videtwolle", random.sample(regulars, 2), top_card="WP5")
    return [*plants, Plant("25 deals with a chosen top card", "biased_shuffle", "")]


def honest_players(club: Club) -> set[str]:
    return {one.id for one in club.members if not one.name.startswith("Cheat")}
