/**
 * The ratings of the players at a rated table, and what a game did to them.
 *
 * @typedef {object} Reply What the API says of one player and one game.
 * @property {{rating: number, provisional: boolean}[]} items
 * @property {{before: number, after: number}[]} [changes]
 * @property {string} [counting]
 */

/** @import { Result, Seat, View } from "../types.js" */

import { FIRST_RATING, ratingChange } from "../account/ratings.js";
import { get, SPECTATOR } from "../network/api.js";
import { h } from "../ui/dom.js";
import { bdi } from "../ui/layout.js";
import { latePart } from "./late-parts.js";

const UNRATED = { rating: FIRST_RATING, provisional: true };

/** @type {Record<string, string>} */
const WHY_NO_CHANGE = {
  pending: "rating to come…",
  not_counted: "not rated for this game",
  annulled: "not rated, as the operator annulled this game",
  too_old: "this game's change of rating is no longer kept",
};

/** The reply last shown at each seat, which stays there while a newer one is fetched. @type {Map<number, [string, Reply]>} */
const lastShown = new Map();

/** @param {string} player @param {string} table @param {number} game Its number, or 0 before the first. */
const lookup = (player, table, game) => ({
  key: `rating ${player} ${table} ${game}`,
  load: () => get(`/v1/players/${player}/ratings`, { table, game: game || null }, SPECTATOR),
  isFinal: (/** @type {Reply} */ reply) => reply.counting !== "pending",
});

/** A seated player's rating now. The house's bots have none. @param {View} view @param {Seat} seat */
export function currentRating(view, { seat, player, bot }) {
  if (!view.rated || bot) return null;
  const subject = `${view.game} ${player}`;
  return latePart("span.rating", lookup(player, view.id, view.last_result?.number ?? 0), (reply) => {
    if (reply) lastShown.set(seat, [subject, reply]);
    const [whose, known] = lastShown.get(seat) ?? [];
    return whose === subject && known && figure(known.items[0] ?? UNRATED);
  });
}

/** In a replay, a player's rating as it then stood. @param {View} view @param {Seat} seat */
export function ratingAtTheTime(view, { player, bot }) {
  if (!view.rated || bot) return null;
  const hasEnded = view.last_result?.number === view.game_number;
  return latePart("span.rating.past", lookup(player, view.id, view.game_number), (reply) => {
    const [change] = reply?.changes ?? [];
    if (change) return figure({ rating: hasEnded ? change.after : change.before, provisional: false });
    return reply && [undefined, "pending"].includes(reply.counting) && figure(reply.items[0] ?? UNRATED);
  });
}

/** @param {{rating: number, provisional: boolean}} rating */
const figure = ({ rating, provisional }) =>
  h(
    "span",
    { title: provisional ? "A provisional rating, from fewer than five games" : "Rating" },
    h("span.unseen", {}, provisional ? "provisional rating " : "rating "),
    `(${rating}${provisional ? "?" : ""})`,
  );

/** What a game did to these players' ratings. @param {Result} result @param {Result["players"]} players */
export function ratingChanges({ table, number }, players) {
  const rows = players.map(({ player, name }) =>
    latePart("li", lookup(player, table, number), (/** @type {Reply | undefined} */ reply) => {
      const [change] = reply?.changes ?? [];
      const words = change ? ["rating ", ratingChange(change)] : WHY_NO_CHANGE[reply?.counting ?? "pending"];
      return [bdi(name), ": ", words];
    }),
  );
  return rows.length > 0 && h("ul.rating-changes", { "aria-label": "Ratings" }, rows);
}
