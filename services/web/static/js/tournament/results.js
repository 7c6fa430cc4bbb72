/** A tournament's standings, and its rounds. */

/** @import { Match, Participant, Placing, Round, Tournament } from "../types.js" */

import { me } from "../account/me.js";
import { playerMenuButton } from "../account/player-menu.js";
import { playerLink } from "../ui/bot-mark.js";
import { h } from "../ui/dom.js";
import { isk, listed, signed } from "../ui/format.js";
import { bdi, note } from "../ui/layout.js";

/** Why a place is ahead of the next, where they are level on points or rounds. @type {Record<string, (own: Participant, next: Participant) => string>} */
const TIE_BREAKS = {
  tie_break: (own, next) => `Ahead on opponents' points, ${own.tie_break} to ${next.tie_break}`,
  play: () => "Ahead of those who never played",
  shared: () => "Level with the next, and unbeaten, so they share the prizes",
  withdrawal: () => "Ahead, as the next withdrew",
  forfeit: () => "Ahead, as the next forfeited",
  place_at_table: () => "Ahead on places in their last match",
  net: (own, next) => `Ahead on net winnings, ${signed(own.net)} to ${signed(next.net)}`,
  seed: (own, next) => `Ahead on seeding: seed ${own.seed} comes before seed ${next.seed}`,
};

/** @type {Record<string, string>} */
const OUTCOMES = { drawn: "draw", walkover: "walkover", forfeited: "forfeit", absent: "absent" };

/** The entrants in groups: each a team, or one player. @param {Participant[]} entrants */
const sidesOf = (entrants) =>
  [...new Set(entrants.map(({ place }) => place))].map(
    (place) => /** @type {[Participant, ...Participant[]]} */ (entrants.filter((one) => one.place === place)),
  );

/** @param {Tournament} tournament */
export function standings(tournament) {
  const { status, format, prizes } = tournament;
  const isRanked = ["running", "finished"].includes(status);
  const hasScores = format === "swiss" && tournament.standings.some(({ seed }) => seed);
  const hasSeeds = isRanked && !hasScores; // a Swiss has no room for seeds; a tie-break names any that matter
  const hasPrizes = isRanked && prizes.some(Boolean);
  const headings = [
    "#",
    "Player",
    hasSeeds && "Seed",
    hasScores && "Points",
    hasScores && "Opp.",
    hasPrizes && "Prize",
  ];
  const sides = sidesOf(tournament.standings);
  const rows = sides.map((side, place) => {
    const [[first], next] = [side, sides[place + 1]?.[0]];
    const isExplained = status === "finished" || (isRanked && first.eliminated);
    const why = isExplained && next && TIE_BREAKS[first.ahead_by ?? ""]?.(first, next);
    const prize = prizes[place] ? isk(prizes[place]) : "";
    const own = side.some(({ player }) => player === me?.id) && "own";
    const columns = headings.filter(Boolean).length;
    const reason =
      why &&
      h(
        "tr.why",
        { "data-key": `why ${first.player}`, class: own },
        h("td"),
        h("td", { colspan: columns - 1 }, why),
      );
    const row = h(
      "tr",
      { "data-key": first.player, class: own },
      h("td", {}, place + 1),
      h(
        "th",
        { scope: "row" },
        side.map((one) =>
          h(
            ".member",
            {},
            playerLink(one),
            playerMenuButton({ id: one.player, name: one.name }),
            h("small", {}, remark(one, tournament)),
          ),
        ),
      ),
      hasSeeds && h("td", {}, first.seed),
      hasScores && [h("td", {}, first.points), h("td", {}, first.tie_break)],
      hasPrizes && h("td", { class: first.prize > 0 && "gain" }, prize),
    );
    return [row, reason];
  });
  const head = headings.map((text) => text && h("th", { scope: "col" }, text));
  return h(
    "section.panel",
    { "data-key": "standings" },
    h("h2", {}, isRanked ? "Standings" : "Entrants"),
    rows.length
      ? h("table.ranking", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, rows))
      : note("Nobody yet."),
    hasScores &&
      note(
        "A win or a bye is 2 points, and a draw 1. Ties go by the opponents' points, then net winnings, then seed.",
      ),
  );
}

/** @param {Participant} one @param {Tournament} tournament */
function remark(one, { status, standings }) {
  if (status === "open") {
    const partner = standings.find(({ player }) => player === one.partner);
    if (partner?.partner === one.player) return [" with ", bdi(partner.name)];
    return one.partner && " waits for their partner";
  }
  if (one.disqualified) return " disqualified";
  if (one.absent) return " absent";
  if (one.refunded && status === "finished")
    return one.withdrawn ? " lost their partner, refunded" : " had no game, refunded";
  if (one.withdrawn) return one.team ? " team withdrew" : " withdrew";
  return one.eliminated && status === "running" && " out";
}

/** @param {Tournament} tournament @param {Round[]} rounds */
export function bracket({ standings, status, format }, rounds) {
  const entrants = new Map(standings.map((one) => [one.player, one]));
  const named = (/** @type {string[]} */ ids) => listed(ids.map((id) => entrants.get(id)?.name ?? ""));
  const teamOf = (/** @type {string} */ id) => entrants.get(id)?.team ?? [id];

  /** @param {string[]} side @param {Placing} [placing] */
  function line(side, placing) {
    const hasWon = placing && (format === "swiss" ? placing.points === 2 : !placing.eliminated);
    const words = OUTCOMES[placing?.outcome ?? (placing?.forfeited ? "forfeited" : "")];
    return h(
      ".contender",
      { class: [hasWon && "through", side.includes(me?.id ?? "") && "own"] },
      bdi(named(side)),
      placing && h("span", {}, hasWon && h("span.unseen", {}, "won, "), words ?? signed(placing.net)),
    );
  }

  /** @param {Match} match @param {Round} round */
  function card({ table, players, placings, decided_by }, round) {
    const leaders = players.filter((player) => teamOf(player)[0] === player);
    const lines = leaders.map((id) =>
      line(
        teamOf(id),
        placings.find(({ player }) => player === id),
      ),
    );
    const how =
      decided_by && (decided_by === "seed" ? "Drawn: the better seed goes on" : "Won in a deciding game");
    const links = placings.length
      ? h("a", { href: `#/match/${table}` }, "Replay")
      : round.is_open &&
        status === "running" &&
        h("a", { href: `#/table/${table}` }, players.includes(me?.id ?? "") ? "Play" : "Watch");
    return h("li.match", { "data-key": table }, lines, how && h("small.muted", {}, how), links);
  }

  const isFinal = (/** @type {Round} */ round) =>
    format === "knockout" && round === rounds.at(-1) && round.matches.length === 1 && !round.byes.length;
  const columns = rounds.map((round) =>
    h(
      ".round",
      { "data-key": round.number },
      h("h3", {}, `Round ${round.number}`, isFinal(round) && ": the final"),
      h(
        "ul",
        {},
        round.matches.map((match) => card(match, round)),
      ),
      round.byes.length > 0 && note("Bye: ", bdi(named(round.byes))),
    ),
  );
  return (
    rounds.length > 0 &&
    h(
      "section.panel",
      { "data-key": "rounds" },
      h("h2", {}, format === "swiss" ? "Rounds" : "Bracket"),
      h(".bracket", { role: "group", "aria-label": "The rounds" }, columns),
    )
  );
}
