/**
 * The Bet Multiplier graph, with the path taken so far and the ways on from it.
 *
 * @typedef {{chain: string[], next_multipliers: string[], base_bet: number, price: number}} Betting
 */

import { h, listed, number, svg, titled } from "/static/js/kit.js";

/** @type {Record<string, {times: number, x: number, row: number, next: string[]}>} */
export const GRAPH = {
  spin: { times: 2, x: 184, row: 0, next: ["alpha", "beta"] },
  alpha: { times: 3, x: 134, row: 1, next: ["double_indemnity", "splish"] },
  beta: { times: 4, x: 236, row: 1, next: ["trimp", "alphonse"] },
  double_indemnity: { times: 5, x: 63, row: 2, next: ["splish", "accidental_death"] },
  trimp: { times: 6, x: 188, row: 2, next: ["splish", "twist"] },
  alphonse: { times: 8, x: 292, row: 2, next: ["jealous_lover", "twist"] },
  splish: { times: 7, x: 122, row: 3, next: ["splash"] },
  twist: { times: 13, x: 200, row: 3, next: ["flip"] },
  jealous_lover: { times: 12, x: 294, row: 3, next: ["accidental_death"] },
  accidental_death: { times: 15, x: 178, row: 7, next: ["meat_pie"] },
  splash: { times: 11, x: 122, row: 4, next: ["flip", "jimmy"] },
  meat_pie: { times: 17, x: 178, row: 8, next: [] },
  flip: { times: 16, x: 200, row: 5, next: ["jimmy", "gargle"] },
  jimmy: { times: 18, x: 122, row: 6, next: [] },
  gargle: { times: 20, x: 222, row: 6, next: [] },
};

const HEIGHT = 21;
const PITCH = 37;
const middleOf = (/** @type {number} */ row) => 12 + row * PITCH;

/** @param {Betting} betting */
export function multiplierGraph(betting) {
  const names = Object.keys(GRAPH);
  const picture = { viewBox: "0 0 350 320", role: "img", "aria-label": "Which multiplier may follow which" };
  return h(
    "section.panel",
    { "data-key": "multipliers" },
    h("h2", {}, "Bet Multipliers"),
    h("p.muted", {}, standing(betting)),
    svg(
      "svg.graph",
      picture,
      names.map((name) => GRAPH[name].next.map((follower) => edge(betting, name, follower))),
      names.map((name) => node(betting, name)),
    ),
  );
}

/** @param {Betting} betting */
function standing({ chain, next_multipliers: open, base_bet, price }) {
  if (!base_bet) return "After a bet, the chain starts at Spin.";
  const onward = open.length ? `Open next: ${listed(open.map(titled))}.` : "Nothing may follow.";
  const here = chain.at(-1);
  return `At ${here ? titled(here) : "the base bet"}: ${number(price)} to stay in. ${onward}`;
}

/**
 * An edge of the graph. It runs straight down, and turns only below the last row in its way.
 * @param {Betting} betting @param {string} name @param {string} follower
 */
function edge({ chain, next_multipliers: open }, name, follower) {
  const [from, to] = [GRAPH[name], GRAPH[follower]];
  const start = middleOf(from.row) + HEIGHT / 2;
  const [turn, end] = [middleOf(to.row - 1) + HEIGHT / 2, middleOf(to.row) - HEIGHT / 2];
  const taken = chain.includes(name) && chain[chain.indexOf(name) + 1] === follower;
  return svg("path.edge", {
    d: `M${from.x} ${start}V${turn}C${from.x} ${end} ${to.x} ${turn} ${to.x} ${end}`,
    class: taken ? "taken" : name === chain.at(-1) && open.includes(follower) && "open",
  });
}

/** @param {Betting} betting @param {string} name */
function node({ chain, next_multipliers: open }, name) {
  const { times, x, row } = GRAPH[name];
  const width = `${name} ×${times}`.length * 5.6 + 14;
  const state =
    name === chain.at(-1) ? "here" : chain.includes(name) ? "taken" : open.includes(name) && "open";
  return svg(
    "g.node",
    { transform: `translate(${x} ${middleOf(row)})`, class: state, "data-key": name },
    svg("rect", { x: -width / 2, y: -HEIGHT / 2, width, height: HEIGHT, rx: HEIGHT / 2 }),
    svg("text", { y: 3.7 }, `${titled(name)} `, svg("tspan.times", {}, `×${times}`)),
  );
}
