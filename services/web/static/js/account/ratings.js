/**
 * A player's rating at one game: the figure, their record and a chart.
 *
 * @typedef {{game: string, rating: number, provisional: boolean, games: number, wins: number, draws: number,
 *   losses: number, history: {rating: number}[]}} Rating
 */

import { offerOf } from "../games/looks.js";
import { h, svg } from "../ui/dom.js";

const [WIDTH, HEIGHT, LEFT, EDGE] = [330, 100, 36, 8];
const FIRST_RATING = 1500;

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
    h("p.muted", {}, wins + draws + losses === games ? record : partOfRecord),
    values.length > 1 && chart(values),
  );
}

/** @param {number[]} values */
function chart(values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const x = (/** @type {number} */ place) => LEFT + (place / (values.length - 1)) * (WIDTH - LEFT - EDGE);
  const y = (/** @type {number} */ value) =>
    HEIGHT - EDGE - ((value - least) / (most - least || 1)) * (HEIGHT - 2 * EDGE);
  const label = `The rating over the last ${values.length - 1} games, from ${values[0]} to ${values.at(-1)}`;
  return svg(
    "svg.chart",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label },
    [...new Set([least, most])].map((value) => [
      svg("path.grid", { d: `M${LEFT} ${y(value)}H${WIDTH - EDGE}` }),
      svg("text", { x: LEFT - 6, y: y(value) + 3 }, value),
    ]),
    svg("path.line.series-0", { d: `M${values.map((value, place) => `${x(place)} ${y(value)}`).join("L")}` }),
  );
}
