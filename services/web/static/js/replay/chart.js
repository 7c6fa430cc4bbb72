/** A line for each player over the steps of a game. */

/** @import { LogRecord, Tally } from "../types.js" */

import { lineChart } from "../ui/chart.js";
import { h, svg } from "../ui/dom.js";
import { number } from "../ui/format.js";
import { bdi, panel } from "../ui/layout.js";

const HEIGHT = 130;
const DASHES = ["", "6 3", "2 3", "8 3 2 3", "12 4"];

/** @type {Tally} */
export const STACKS = {
  title: "Stacks, in ISK",
  start: (started, seat) => started.table.seats.find((/** @type {any} */ taken) => taken.seat === seat).stack,
  apply(stacks, { type, data }) {
    if (!(data.seat in stacks)) return;
    if (type === "escrow_funded") stacks[data.seat] -= data.amount;
    if (["escrow_paid", "escrow_refunded", "stack_topped_up"].includes(type))
      stacks[data.seat] += data.amount;
  },
};

/** In place of `STACKS` at a tournament's table, where no ISK is won. @type {Tally} */
export const MATCH_SCORE = { ...STACKS, title: "Match score gained in this game", start: () => 0 };

/**
 * The chart, as a function of the step to point at.
 * @param {Tally} tally @param {LogRecord[]} records From the game's start. @param {number[]} steps
 * @param {Map<number, string>} names By seat.
 */
export function chart(tally, records, steps, names) {
  const seats = [...names.keys()];
  const values = Object.fromEntries(seats.map((seat) => [seat, tally.start(records[0].data, seat)]));
  const ends = new Set(steps);
  const points = records.flatMap((record) => {
    tally.apply(values, record);
    return ends.has(record.seq) ? [{ ...values }] : [];
  });
  const all = points.flatMap((point) => Object.values(point));
  const { x, y, least, most, draw } = lineChart(all, steps.length, {
    height: HEIGHT,
    left: 44,
    label: number,
  });
  const paths = seats.map((seat) => {
    const stairs = points.map((point, step) => `H${x(step)}V${y(point[seat])}`);
    return `M${x(0)} ${y(points[0][seat])}${stairs.join("")}`;
  });

  return (/** @type {number} */ step) =>
    panel(
      tally.title,
      draw(
        `${tally.title}, from ${least} to ${most}`,
        paths.map((d, place) => svg("path.line", { d, ...stroke(place) })),
        svg("path.cursor", { d: `M${x(step)} 0V${HEIGHT}` }),
      ),
      legend(names, points[step]),
    );
}

/** Lines differ in their dashes as well as their colour. @param {number} place */
const stroke = (place) => ({ class: `series-${place % 4}`, "stroke-dasharray": DASHES[place % 5] || null });

/** @param {Map<number, string>} names @param {Record<number, number>} values */
function legend(names, values) {
  const entries = [...names].map(([seat, name], place) => {
    const line = svg("path.line", { d: "M0 3H24", ...stroke(place) });
    const sample = svg("svg", { viewBox: "0 0 24 6", "aria-hidden": "true" }, line);
    return h("li", {}, sample, bdi(name), h("strong", {}, number(values[seat])));
  });
  return h("ul.legend", {}, entries);
}
