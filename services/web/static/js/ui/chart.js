/** @import { Child } from "./dom.js" */

import { svg } from "./dom.js";

const [WIDTH, EDGE] = [330, 8];

/**
 * The scales of a line chart, and a function that draws lines on its axes.
 * @param {number[]} values All that will be plotted. @param {number} points How many there are across.
 * @param {{height: number, left: number, label: (value: number) => Child}} layout `left` is the room for labels.
 */
export function lineChart(values, points, { height, left, label }) {
  const [least, most] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  /** @param {number} point */
  const x = (point) => left + (point / Math.max(1, points - 1)) * (WIDTH - left - EDGE);
  /** @param {number} value */
  const y = (value) => height - EDGE - ((value - least) / (most - least || 1)) * (height - 2 * EDGE);
  /** @param {number} value */
  const gridLine = (value) => [
    svg("path.grid", { d: `M${left} ${y(value)}H${WIDTH - EDGE}` }),
    svg("text", { x: left - 6, y: y(value) + 3 }, label(value)),
  ];
  /** @param {string} description @param {...Child} lines */
  function draw(description, ...lines) {
    const props = { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": description };
    return svg("svg.chart", props, [...new Set([least, most])].map(gridLine), lines);
  }
  return { x, y, least, most, draw };
}
