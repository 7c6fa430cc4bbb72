/** The Bet Multiplier graph, with the path taken so far and the ways on from it. */

import { h, svg } from "../dom.js";
import { listed, number, titled } from "../format.js";

/** @type {Record<string, {times: number, x: number, row: number, next: string[]}>} */
export const GRAPH = {
  spin: { times: 2, x: 165, row: 0, next: ["alpha", "beta"] },
  alpha: { times: 3, x: 108, row: 1, next: ["double_indemnity", "splish"] },
  beta: { times: 4, x: 222, row: 1, next: ["trimp", "alphonse"] },
  double_indemnity: { times: 5, x: 52, row: 2, next: ["splish", "accidental_death"] },
  trimp: { times: 6, x: 182, row: 2, next: ["splish", "twist"] },
  alphonse: { times: 8, x: 278, row: 2, next: ["jealous_lover", "twist"] },
  splish: { times: 7, x: 108, row: 3, next: ["splash"] },
  twist: { times: 13, x: 190, row: 3, next: ["flip"] },
  jealous_lover: { times: 12, x: 282, row: 3, next: ["accidental_death"] },
  accidental_death: { times: 15, x: 52, row: 4, next: ["meat_pie"] },
  splash: { times: 11, x: 152, row: 4, next: ["flip", "jimmy"] },
  meat_pie: { times: 17, x: 52, row: 5, next: [] },
  flip: { times: 16, x: 236, row: 5, next: ["jimmy", "gargle"] },
  jimmy: { times: 18, x: 152, row: 6, next: [] },
  gargle: { times: 20, x: 264, row: 6, next: [] },
};

const HEIGHT = 30;
const middleOf = (/** @type {number} */ row) => 18 + row * 48;

/** @param {{chain: string[], next_multipliers: string[], base_bet: number, price: number}} state */
export function multiplierGraph({ chain, next_multipliers: open, base_bet, price }) {
  const here = chain.at(-1);
  const edges = Object.entries(GRAPH).flatMap(([name, from]) =>
    from.next.map((follower) => {
      const to = GRAPH[follower] ?? from;
      const [top, bottom] = [middleOf(from.row) + HEIGHT / 2, middleOf(to.row) - HEIGHT / 2];
      const taken = chain.includes(name) && chain[chain.indexOf(name) + 1] === follower;
      return svg("path.edge", {
        d: `M${from.x} ${top}C${from.x} ${bottom} ${to.x} ${top} ${to.x} ${bottom}`,
        class: taken ? "taken" : name === here && open.includes(follower) && "open",
      });
    }),
  );
  const nodes = Object.entries(GRAPH).map(([name, { times, x, row }]) => {
    const width = Math.max(58, name.length * 5.6 + 12);
    const standing = name === here ? "here" : chain.includes(name) ? "taken" : open.includes(name) && "open";
    return svg(
      "g.node",
      { transform: `translate(${x} ${middleOf(row)})`, class: standing, "data-key": name },
      svg("rect", { x: -width / 2, y: -HEIGHT / 2, width, height: HEIGHT, rx: 8 }),
      svg("text", { y: -2 }, titled(name)),
      svg("text.times", { y: 10 }, `×${times}`),
    );
  });
  const standing = base_bet
    ? `${here ? `At ${titled(here)}` : "At the base bet"}: ${number(price)} to stay in. ` +
      (open.length ? `Open next: ${listed(open.map(titled))}.` : "Nothing may follow.")
    : "After a bet, the chain starts at Spin.";
  return h(
    "section.panel",
    { "data-key": "multipliers" },
    h("h2", {}, "Bet Multipliers"),
    h("p.muted", {}, standing),
    svg("svg.graph", { viewBox: "0 0 330 324", role: "img", "aria-label": "Which multiplier may follow which" }, edges, nodes),
  );
}
