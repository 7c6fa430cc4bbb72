/**
 * A game on offer, and the quickest way into it.
 *
 * @typedef {import("../types.js").GameOffer} GameOffer
 */

import { signedIn } from "../account.js";
import { post, Refusal } from "../api.js";
import { button, h } from "../dom.js";
import { lookOf } from "../games/looks.js";
import { attempt } from "../notice.js";
import { sit, usualBuyIn } from "../table/controls.js";
import { askForTable } from "./new-table.js";

const RELAXED = { listed: false, turn_ms: 60_000, bank_ms: 60_000, pause_ms: 7000 };

const playNow = attempt(async (/** @type {GameOffer} */ game, /** @type {string} */ name) => {
  const { balance } = await signedIn(name);
  if (!balance) throw new Refusal({ code: "insufficient_funds", detail: "Your wallet is empty." });
  const { seats, options } = lookOf(game.id).quickPlay ?? { seats: game.default_seats, options: {} };
  const { id } = await post("/v1/tables", { game: game.id, seats, options, ...RELAXED });
  await sit(id, usualBuyIn());
  for (let seat = 1; seat < seats; seat++) await post(`/v1/tables/${id}/commands`, { type: "add_bot" });
  location.hash = `#/table/${id}`;
});

/** @param {GameOffer} game @param {() => string} name What a newcomer would be called. */
export function tile(game, name) {
  const look = lookOf(game.id);
  const seats = game.min_seats === game.max_seats ? game.min_seats : `${game.min_seats} to ${game.max_seats}`;
  return h(
    "section.tile",
    { "aria-label": game.name, "data-key": game.id },
    h(
      ".showcase",
      { "aria-hidden": "true" },
      look.showcase.map((code) => look.card(code)),
    ),
    h("h2", {}, game.name),
    h("p.muted", {}, `${look.blurb} For ${seats} players.`),
    button("Play now against bots", () => playNow(game, name()), { class: "primary" }),
    h(
      ".row",
      {},
      button("Make a table", () => askForTable(game, name())),
      game.rules && h("a.button.quiet", { href: game.rules }, "Rules"),
    ),
  );
}
