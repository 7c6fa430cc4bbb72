/**
 * A player's rating at one game: the figure, their record and a chart.
 *
 * @typedef {{game: string, rating: number, provisional: boolean, games: number, wins: number, draws: number,
 *   losses: number, history: {rating: number}[]}} Rating
 */

import { offerOf } from "../games/looks.js";
import { lineChart } from "../ui/chart.js";
import { h, svg } from "../ui/dom.js";
import { signed } from "../ui/format.js";
import { note } from "../ui/layout.js";

export const FIRST_RATING = 1500;

/** As in "1500 → 1579 (+79)". @param {{before: number, after: number}} change */
export const ratingChange = ({ before, after }) =>
  h(
    "span.rating-change",
    {},
    `${before} → ${after} `,
    h("strong", { class: after > before ? "up" : after < before && "down" }, `(${signed(after - before)})`),
  );

/** @param {Rating} rating */
export function ratingPanel({ game, rating, provisional, games, wins, draws, losses, history }) {
  const values = [
    ...(games === history.length ? [FIRST_RATING] : []),
    ...history.map((point) => point.rating),
  ];
  const record = `Won ${wins}, drew ${draws}, lost ${losses}`;
  const partOfRecord = history.length ? `${record} in recent listed games` : "No recent listed games";
  return h(
    "section.panel",
    { "data-key": game },
    h(
      "h2",
      {},
      h("a", { href: `#/leaderboard/${game}` }, offerOf(game)?.name ?? game),
      `: ${rating}`,
      provisional && h("small", {}, "provisional"),
    ),
    note(wins + draws + losses === games ? record : partOfRecord),
    values.length > 1 && chart(values),
  );
}

/** @param {number[]} values */
function chart(values) {
  const { x, y, draw } = lineChart(values, values.length, { height: 100, left: 36, label: String });
  return draw(
    `The rating over the last ${values.length - 1} games, from ${values[0]} to ${values.at(-1)}`,
    svg("path.line.series-0", { d: `M${values.map((value, place) => `${x(place)} ${y(value)}`).join("L")}` }),
  );
}
