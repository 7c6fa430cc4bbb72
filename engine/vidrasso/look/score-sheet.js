/**
 * A round's scoring, as a sum for each player.
 *
 * @typedef {import("/static/js/kit.js").View} View
 * @typedef {{seat: number, set_aside: string, from_tricks: number, from_set_aside: number, score: number}} Tally
 */

import { h, nameAt, number, smallPlayingCard } from "/static/js/kit.js";

/** @param {View} view @param {number} round @param {Tally[]} tallies */
export function scoreSheet(view, round, tallies) {
  const isGift = view.options.set_aside === "gift";
  /** The card that a player scores: their own, or as a gift their opponent's. @param {Tally} tally */
  const scoredCard = (tally) => tallies.find((one) => (one !== tally) === isGift)?.set_aside ?? "";
  /** @param {string} title @param {(tally: Tally) => import("/static/js/kit.js").Child} cell */
  const row = (title, cell) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, title),
      tallies.map((tally) => h("td", {}, cell(tally))),
    );
  const names = tallies.map(({ seat }) => h("th", { scope: "col" }, h("bdi", {}, nameAt(view, seat))));
  const terms = [
    round > 1 && row("Earlier rounds", (one) => number(one.score - one.from_tricks - one.from_set_aside)),
    row("Tricks", (one) => `${round > 1 ? "+" : ""}${one.from_tricks}`),
    row(isGift ? "Gift received" : "Set aside", (one) => [
      smallPlayingCard(scoredCard(one)),
      ` +${one.from_set_aside}`,
    ]),
  ];
  return [
    h(
      "table.tallies",
      {},
      h("thead", {}, h("tr", {}, h("th", { scope: "col" }, `Round ${round}`), names)),
      h("tbody", {}, terms),
      h(
        "tfoot",
        {},
        row("Score", (one) => number(one.score)),
      ),
    ),
    h("p.muted", {}, whatFollows(tallies, view.options.target)),
  ];
}

/** @param {Tally[]} tallies @param {number} target */
function whatFollows(tallies, target) {
  const scores = new Set(tallies.map(({ score }) => score));
  if (Math.max(...scores) < target) return `Nobody has reached the target of ${number(target)} yet.`;
  const rule = scores.size > 1 ? "so the higher score wins" : "but level scores need another round";
  return `The target of ${number(target)} is reached, ${rule}.`;
}
