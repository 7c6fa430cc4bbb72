/**
 * The charts of games and players by day.
 *
 * @typedef {{date: string, games: number, players: number}} Day
 */

import { lineChart } from "../ui/chart.js";
import { h, svg } from "../ui/dom.js";
import { counted, number } from "../ui/format.js";
import { note } from "../ui/layout.js";
import { partialNote } from "../ui/partial.js";
import { section } from "./lists.js";
import { ask } from "./session.js";

const FRESH_FOR_MS = 60_000; // the figures cost the service more than the rest of the page

/** @type {{at: number, items: Day[], partial?: boolean} | null} */
let latest = null;

export async function activityPanel() {
  const found =
    latest && Date.now() - latest.at < FRESH_FOR_MS
      ? latest
      : { at: Date.now(), ...(await ask("operator/activity")) };
  latest = found;
  /** @type {Day[]} */
  const days = found.items;
  return section(
    "Games and players by day",
    partialNote(found.partial, "players"),
    days.some((day) => day.games)
      ? [chart(days, "games", "Games", 0), chart(days, "players", "Players", 1), figures(days)]
      : note("No game has been finished in the last 30 days."),
  );
}

/** @param {Day | undefined} day */
const dateOf = (day) =>
  day && new Date(day.date).toLocaleDateString([], { month: "short", day: "numeric", timeZone: "UTC" });

/** @param {Day[]} days @param {"games" | "players"} what @param {string} title @param {number} series */
function chart(days, what, title, series) {
  const values = days.map((day) => day[what]);
  const { x, y, most, draw } = lineChart([0, ...values], days.length, {
    height: 80,
    left: 40,
    label: number,
  });
  const points = values.map((value, day) => `${x(day)},${y(value)}`).join(" ");
  return h(
    "figure.by-day",
    { "data-key": what },
    h("figcaption", {}, `${title}: ${number(values.at(-1) ?? 0)} today`),
    draw(`${title} by day, at most ${number(most)}`, svg(`polyline.line.series-${series}`, { points })),
    h("small", {}, h("span", {}, dateOf(days[0])), h("span", {}, dateOf(days.at(-1)))),
  );
}

/** @param {Day[]} days */
function figures(days) {
  const rows = days
    .filter((day) => day.games)
    .map((day) =>
      h("li", {}, `${dateOf(day)}: ${counted(day.games, "game")}, ${counted(day.players, "player")}`),
    );
  return h(
    "details",
    {},
    h("summary", {}, "Each day's figures"),
    h("ul.entries", {}, rows.reverse()),
    note("Days are in UTC. Voided games and the house's bots aren't counted."),
  );
}
