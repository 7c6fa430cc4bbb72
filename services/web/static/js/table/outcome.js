/** How a deal or a game came out: on the felt while it is fresh, and afterwards on request. */

/** @import { LogRecord, Result, Scene, View } from "../types.js" */

import { me } from "../account/me.js";
import { forTab } from "../browser/storage.js";
import { lookOf } from "../games/looks.js";
import { get } from "../network/api.js";
import { dialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { isk, listed, nameAt, number, ordinal } from "../ui/format.js";
import { bdi } from "../ui/layout.js";
import { matchResult } from "./match-result.js";
import { ratingChanges } from "./ratings.js";

/** With more rated players than this, only your own change of rating comes before the explanation. */
const RATINGS_AT_THE_TOP = 2;

/** @type {Record<string, string>} */
const DEPARTURES = {
  timed_out: " ran out of time too often, and lost their seat.",
  idle: " didn't move for a day, and lost their seat.",
  left: " left during the game.",
  expelled: " was removed by the operator.",
};

/** @param {View} view */
export const isOver = (view) => view.last_result?.number === view.game_number;

/** @param {Scene} scene */
export function outcome(scene) {
  const { view, departures = new Map() } = scene;
  const explanation = view.state && lookOf(view.game).explanation(scene);
  const result = isOver(view) ? view.last_result : null;
  const gone = [...(result ? departures : [])].map(
    ([seat, reason]) => DEPARTURES[reason] && h("p", {}, bdi(nameAt(view, seat)), DEPARTURES[reason]),
  );
  const match = view.tournament && (result || view.status === "closed") && matchResult(view);
  const rated = result?.players.filter(({ player }) => result.ranks?.[player]) ?? [];
  const first = rated.filter(({ player }) => rated.length <= RATINGS_AT_THE_TOP || player === me?.id);
  const rest = rated.filter((one) => !first.includes(one));
  const props = { role: "group", "aria-label": "The result", tabindex: 0 };
  return (
    (result || explanation || match) &&
    h(
      ".outcome",
      props,
      match,
      result && [h("h2", {}, verdict(view, result)), ratingChanges(result, first), places(result)],
      gone,
      explanation,
      result && ratingChanges(result, rest),
    )
  );
}

/** @param {View} view @param {Result} result */
function verdict(view, { winners, players, escrow, reason, number }) {
  if (reason === "voided") return `The game was voided${view.tournament ? "" : ", and the Escrow refunded"}`;
  if (!winners.length && view.tournament)
    return `Game ${number} is drawn${view.closing || view.status === "closed" ? "" : ". Another follows"}`;
  if (!winners.length) {
    const fate = view.status === "closed" ? "went back" : view.closing ? "goes back" : "rolls over";
    return escrow
      ? `No winner: ${isk(escrow)} ${fate}${fate === "rolls over" ? "" : " to those who paid it"}`
      : "No winner";
  }
  const won = players.filter(({ seat }) => winners.includes(seat));
  const names = listed(won.map(({ player, name }) => (player === me?.id ? "You" : name)));
  const win = won.length > 1 || won[0]?.player === me?.id ? "win" : "wins";
  if (reason === "forfeited") return `${names} ${win} by forfeit`;
  if (view.tournament) return `${names} ${win} game ${number}`;
  if (players.some((one) => one.won && !won.includes(one))) return `${names} ${win}`;
  return `${names} ${won.length > 1 ? "share" : win} ${escrow ? isk(escrow) : "the game"}`;
}

/**
 * A list of each side's place, score and share, unless the heading already says it all.
 * @param {Result} result
 */
function places({ players, places, scores, teams, winners, tournament }) {
  const sides = teams ?? players.map(({ seat }) => [seat]);
  const shares = new Set(players.filter(({ won }) => won).map(({ won }) => won));
  const isShared = players.some(({ seat, won }) => won && !winners.includes(seat)) || shares.size > 1;
  if (!places || !(isShared || (scores && players.length > 2) || new Set(Object.values(places)).size > 2))
    return null;
  const placeOf = (/** @type {number[]} */ [seat = 0]) => places[seat] ?? 0;
  const rows = sides
    .toSorted((one, other) => placeOf(one) - placeOf(other))
    .map((side) => {
      const members = players.filter(({ seat }) => side.includes(seat));
      const won = members.reduce((sum, one) => sum + one.won, 0);
      const score = [...new Set(side.map((seat) => scores?.[seat]))].filter((one) => one !== undefined);
      const facts = [...score.map(number), isShared && !tournament && won > 0 && isk(won)].filter(Boolean);
      const names = bdi(listed(members.map(({ name }) => name)));
      return h("li", {}, `${ordinal(placeOf(side))} `, names, facts.length > 0 && `: ${facts.join(", ")}`);
    });
  return h("ol.places", { "aria-label": "Places" }, rows);
}

/**
 * Notes where the latest hand or round ended, since the next deal wipes it from the view.
 * @param {View} view @param {LogRecord[]} records
 */
export function noteResults(view, records) {
  const isBetweenDeals = view.status === "playing" && view.next_deal_at !== null;
  const ended = isBetweenDeals ? view : records.findLast(({ type }) => type === "interval_began");
  if (ended) forTab.set(`last-deal:${view.id}`, ended.seq);
}

/** The record after which the latest result was on the felt, or 0. @param {View} view */
export const lastResultAt = (view) =>
  Math.max(forTab.get(`last-deal:${view.id}`) ?? 0, view.last_result?.last_seq ?? 0);

/** @param {View} live */
export async function showLastResult(live) {
  /** @type {View} */
  const then = await get(`/v1/tables/${live.id}`, { at: lastResultAt(live) });
  const view = live.status === "closed" ? { ...then, status: live.status } : then;
  /** @type {Scene} */
  const scene = { view, hands: new Map(), legal: [], send: async () => false };
  const board = h(".middle", {}, lookOf(view.game).centre(scene));
  dialog("The last result", h(".last-result", { class: `of-${view.game}` }, board, outcome(scene)));
}

/** Notes why each seat left the latest game. @param {Map<number, string>} departures @param {LogRecord[]} records */
export function noteDepartures(departures, records) {
  for (const { type, data } of records) {
    if (type === "game_started") departures.clear();
    if (type === "seat_held") departures.set(data.seat, data.reason);
  }
  return departures;
}

/**
 * Fetches who lost their seat in the last game, for a page opened after it.
 * @param {Map<number, string>} departures @param {View} view
 */
export async function recallDepartures(departures, view) {
  const result = isOver(view) ? view.last_result : null;
  if (!result || result.players.every(({ player }) => view.seats.some((seat) => seat.player === player)))
    return;
  const query = { after: result.last_seq, limit: 3 * view.max_seats + 10 };
  for (const { type, data } of (await get(`/v1/tables/${view.id}/events`, query)).items) {
    const wasDealtIn = result.players.some(({ player }) => player === data.player);
    if (type === "player_left" && wasDealtIn && data.reason !== "left")
      departures.set(data.seat, data.reason);
  }
}
