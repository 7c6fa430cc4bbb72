/**
 * How the match at a tournament's table stands, or who has won it.
 *
 * @typedef {object} MatchResult
 * @property {"knockout" | "swiss"} format
 * @property {number} games
 * @property {{player: string, name: string, net: number}[]} players
 * @property {Placing[]} placings
 * @property {string | null} decided_by
 * @property {boolean} cancelled
 */

/** @import { Placing, View } from "../types.js" */

import { me } from "../account/me.js";
import { get, SPECTATOR } from "../network/api.js";
import { h } from "../ui/dom.js";
import { counted, listed, signed } from "../ui/format.js";
import { bdi } from "../ui/layout.js";
import { latePart } from "./late-parts.js";

const POINTS_FOR_A_WIN = 2;

/** @param {MatchResult} match */
export const isCounted = ({ cancelled, placings }) => cancelled || placings.length > 0;

/** @param {View} view */
export const matchLookup = ({ id, status, last_result }) => ({
  key: `match ${id} ${last_result?.number ?? 0} ${status === "closed"}`,
  load: async () => (await get(`/v1/tables/${id}/games`, { limit: 1 }, SPECTATOR)).match,
  isFinal: (/** @type {MatchResult} */ match) => status !== "closed" || isCounted(match),
});

/** @param {View} view At a tournament's table, between games or once it has closed. */
export function matchResult(view) {
  const [played, isClosed, { games }] = [view.last_result?.number ?? 0, view.status === "closed", view];
  return latePart(".match-result", matchLookup(view), (/** @type {MatchResult | undefined} */ match) => {
    if (!match) return null;
    const score = match.games === played && played > 0 && games !== 1 && scoreLine(match);
    if (isClosed && match.placings.length)
      return [h("h2", {}, verdict(match)), h("p", {}, consequences(match)), score];
    return isClosed && match.cancelled ? h("h2", {}, "The tournament was cancelled") : score;
  });
}

/** @param {MatchResult} match */
function scoreLine({ players }) {
  const scores = players.map(({ name, net }, place) => [place > 0 && ", ", bdi(name), ` ${signed(net)}`]);
  return h("p", {}, "Match score: ", scores);
}

/**
 * The start of a sentence, as in "Ann wins" and "You win".
 * @param {MatchResult} match @param {Placing[]} placings @param {string} singular @param {string} plural
 */
function subject({ players }, placings, singular, plural) {
  const chosen = players.filter(({ player }) => placings.some((one) => one.player === player));
  const others = chosen.filter(({ player }) => player !== me?.id).map(({ name }) => name);
  const names = others.length < chosen.length ? ["You", ...others] : others;
  return [bdi(listed(names)), ` ${others.length === 1 && chosen.length === 1 ? singular : plural}`];
}

/** @param {MatchResult} match */
function verdict(match) {
  const winners = match.placings.filter(({ points }) => points === POINTS_FOR_A_WIN);
  const stayed = match.placings.filter(({ forfeited }) => !forfeited);
  if (!winners.length) return stayed.length ? "The match is drawn" : "Everyone forfeited the match";
  return [
    subject(match, winners, "wins", "win"),
    " the match",
    stayed.length === winners.length && " by forfeit",
  ];
}

/** What the match means for the tournament. @param {MatchResult} match */
function consequences(match) {
  const { format, placings, decided_by } = match;
  if (format === "swiss") {
    const scorers = placings.filter(({ points }) => points > 0);
    const points = `${counted(scorers[0]?.points ?? 0, "point")}${scorers.length > 1 ? " each" : ""}`;
    return scorers.length > 0 && [subject(match, scorers, "takes", "take"), ` ${points} in the standings.`];
  }
  const out = placings.filter(({ eliminated }) => eliminated);
  const why = { seed: ", as a draw goes to the better seed", deciding_game: ", after a deciding game" };
  return (
    out.length > 0 && [
      subject(match, out, "is", "are"),
      " knocked out",
      Reflect.get(why, decided_by ?? ""),
      ".",
    ]
  );
}
