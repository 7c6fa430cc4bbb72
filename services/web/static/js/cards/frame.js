/** What all cards share: their outline, their back, and how a row of them is laid out. */

import { h, svg } from "../ui/dom.js";
import { counted } from "../ui/format.js";

/**
 * A card of 100 by 140.
 * @param {string} name @param {string} ink @param {...import("../ui/dom.js").Child} art
 */
export function card(name, ink, ...art) {
  return svg(
    "svg.card",
    { viewBox: "0 0 100 140", role: "img", "aria-label": name, class: `ink-${ink}`, "data-key": name },
    svg("rect.stock", { x: 0.5, y: 0.5, width: 99, height: 139, rx: 9 }),
    art,
  );
}

/**
 * A card small enough to go in a sentence.
 * @param {string} name @param {string} ink @param {...import("../ui/dom.js").Child} face
 */
export const smallCard = (name, ink, ...face) =>
  h("span.small-card", { role: "img", "aria-label": name, class: `ink-${ink}` }, face);

/** A shape drawn around (0, 0), about 20 across. @param {string} d @param {number} x @param {number} y */
export function mark(d, x, y, size = 1, turn = 0) {
  return svg("path", { d, transform: `translate(${x} ${y}) rotate(${turn}) scale(${size})` });
}

/** @param {string} text @param {number} x @param {number} y @param {number} size */
export const lettering = (text, x, y, size, name = "text") => svg(name, { x, y, "font-size": size }, text);

export function back() {
  const rings = [46, 34, 22].map((r) => `M50 ${70 - r}L${50 + r * 0.7} 70L50 ${70 + r}L${50 - r * 0.7} 70Z`);
  return svg(
    "svg.card.back",
    { viewBox: "0 0 100 140", "aria-hidden": "true" },
    svg("rect.stock", { x: 0.5, y: 0.5, width: 99, height: 139, rx: 9 }),
    svg("rect.field", { x: 6, y: 6, width: 88, height: 128, rx: 5 }),
    svg("path.tracery", {
      d: `M13 13H87V127H13Z${rings.join("")}M13 13L34 47M87 13L66 47M13 127L34 93M87 127L66 93`,
    }),
    svg("path.jewel", { d: "M50 60L57 70L50 80L43 70Z" }),
  );
}

/** @param {number} count */
export function faceDown(count) {
  const label = `${counted(count, "card")} face down`;
  return (
    count > 0 && h(".fan.closed", { role: "img", "aria-label": label }, Array.from({ length: count }, back))
  );
}

/** @param {string} label @param {import("../ui/dom.js").Child} cards */
export const fan = (label, cards) => h(".fan", { role: "group", "aria-label": label }, cards);

/** An empty place for a card. @param {string} [key] */
export const slot = (key) => h(".slot", { "data-key": key });

/**
 * A card that makes a move when chosen, if some legal move names it.
 * @param {import("../types.js").Scene} scene @param {string} code @param {Element} face
 */
export function offered({ legal, send }, code, face) {
  const move = legal.find((move) => move.card === code);
  if (!move) {
    const areOthersOffered = legal.some((other) => other.card);
    face.classList.toggle("idle", areOthersOffered);
    return face;
  }
  return h(
    "button.pick",
    { type: "button", "data-key": code, onclick: () => send(move) },
    h("span.unseen", {}, `${move.type.replace("_", " ")} `),
    face,
  );
}
