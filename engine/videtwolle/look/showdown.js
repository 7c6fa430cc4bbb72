/**
 * A showdown explained: the rule that decided it, the side that won, and every hand.
 *
 * @typedef {import("/static/js/kit.js").View} View
 * @typedef {import("/static/js/kit.js").Child} Child
 * @typedef {{seat: number, cards: string[], strength: number[]}} Shown
 * @typedef {{reason: string, winner: number | null, dominate: number | null, challenger: number | null}} Outcome
 * @typedef {{hands: Shown[], outcome: Outcome}} Showdown
 * @typedef {Record<string, string>} TieBreaks How each comparison of level totals came out, in words.
 */

import { fan, h, nameAt } from "/static/js/kit.js";
import { videtwolleCard } from "./cards.js";
import { inColour, strength } from "./strength.js";

/** @param {View} view @param {Showdown} showdown @param {TieBreaks} tieBreaks */
export function explained(view, showdown, tieBreaks) {
  const { dominate, challenger } = showdown.outcome;
  const rules = [
    rule("Encounter", encounter(view, showdown)),
    dominate !== null && challenger !== null && rule("Conflict", conflict(showdown, tieBreaks)),
    tieBreaksUsed(tieBreaks),
  ];
  return [h(".rulings", {}, rules), shownHands(view, showdown)];
}

/** @param {string} name @param {Child} words */
const rule = (name, words) => h("p", {}, h("strong", {}, `${name}: `), words);

/** @param {string} words */
const decision = (words) => [", so ", h("strong.decision", {}, words), "."];

/** @param {Showdown} showdown @param {number | null} seat */
const cardsOf = ({ hands }, seat) => hands.find((shown) => shown.seat === seat)?.cards ?? [];

/** @param {View} view @param {Showdown} showdown */
function encounter(view, showdown) {
  const { reason, dominate, challenger } = showdown.outcome;
  const name = (/** @type {number | null} */ seat) => h("bdi", {}, nameAt(view, seat ?? 0));
  const white = (/** @type {number | null} */ seat) => inColour(cardsOf(showdown, seat), "W");
  const best = [name(dominate), " is best, with ", white(dominate), ", and is the Dominate. "];
  switch (reason) {
    case "no_white":
      return ["it takes white to win, and nobody holds any", decision("nobody wins")];
    case "only_white":
      return ["only ", name(dominate), " holds white", decision("the Dominate wins unchallenged")];
    case "dominate_tied":
      return ["the two best in white are tied. There is no Dominate", decision("nobody wins")];
    case "challenger_tied":
      return [best, "Second place is tied. There is no Challenger", decision("the Dominate wins")];
    default:
      return [best, name(challenger), " is next, with ", white(challenger), ", and is the Challenger."];
  }
}

/** @param {Showdown} showdown @param {TieBreaks} tieBreaks */
function conflict(showdown, tieBreaks) {
  const { winner, dominate, challenger } = showdown.outcome;
  const [defender, attacker] = [cardsOf(showdown, dominate), cardsOf(showdown, challenger)];
  const green = ["the Dominate's ", inColour(defender, "G")];
  const red = ["the Challenger's ", inColour(attacker, "R")];
  if (winner === null) return [green, " ties with ", red, decision("nobody wins")];
  const how = tieBreaks.conflict && " on the tie-break";
  return winner === dominate
    ? [green, " beats ", red, how, decision("the Dominate wins")]
    : [red, " beats ", green, how, decision("the Challenger wins")];
}

/** @type {Record<string, string>} */
const COMPARISONS = {
  encounter: "Best in white",
  challenger: "Second best in white",
  conflict: "Green against red",
};

/** @param {TieBreaks} tieBreaks */
function tieBreaksUsed(tieBreaks) {
  const margins = Object.entries(tieBreaks).map(([which, margin]) => ` ${COMPARISONS[which]}: ${margin}.`);
  return (
    margins.length > 0 && h("p.tie", {}, "Level totals go by Pilots, then Factions, then Resources.", margins)
  );
}

/**
 * Every hand: the Dominate's, the Challenger's, then the rest by their white. It includes players who have left.
 * @param {View} view @param {Showdown} showdown
 */
function shownHands(view, { hands, outcome: { winner, dominate, challenger } }) {
  const rank = (/** @type {Shown} */ { seat }) => [challenger, dominate].indexOf(seat);
  const rows = hands
    .toSorted((one, other) => rank(other) - rank(one) || (other.strength[0] ?? 0) - (one.strength[0] ?? 0))
    .map(({ seat, cards }) => {
      const isSeated = view.seats.some((taken) => taken.seat === seat && taken.dealt_in);
      const side = seat === dominate ? "Dominate" : seat === challenger && "Challenger";
      return h(
        "li",
        { class: [isSeated && "seated", seat === winner && "winning"] },
        fan("Hand", cards.map(videtwolleCard)),
        h(
          "div",
          {},
          h("span.holder", {}, h("bdi", {}, nameAt(view, seat)), side && h("small", {}, side)),
          strength(cards),
        ),
      );
    });
  return h("ul.shown-hands", {}, rows);
}
